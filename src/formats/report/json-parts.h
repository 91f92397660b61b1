/* The objects that several JSON outputs share. */
#pragma once

#include "analysis/timing.h"
#include "base/json.h"
#include "formats/report/report.h"

/* These write members of the object that is open. */
void wpl_json_session_health(WplJson *json, WplSession *session); /* complete, dropped, warnings */
void wpl_json_place(WplJson *json, WplSession *session, WplId site);
void wpl_json_finding(WplJson *json, WplSession *session, const WplFinding *finding);

void wpl_json_saving(WplJson *json, const char *key, const WplFinding *finding); /* which may be NULL */
void wpl_json_metrics(WplJson *json, const WplMetrics *metrics);                 /* which may be NULL */
void wpl_json_spread(WplJson *json, const char *key, const WplSpread *spread);
