#include "probe/cupti-client.h"

extern const WplCuptiClient wpl_control_client, wpl_cubins_client, wpl_call_sites_client;

const WplCuptiClient *const wpl_cupti_clients[] = {
    &wpl_control_client,
    &wpl_cubins_client,
    &wpl_call_sites_client,
    NULL,
};
