/* Stands between the probe and the real CUPTI, and copies every activity record to a file for the tests that
 * have no GPU. To renew their fixture, in a bundle:
 *
 *   export WARPLINE_CUPTI=$PWD/tests/libcupti-capture.so
 *   CAPTURE_TO=mixed.cupti ./warpline record -- tests/workloads mixed
 *
 * Without CAPTURE_TO it discards the records instead, which shows what CUPTI costs by itself. */
#include "collector/capture.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static CUpti_BuffersCallbackCompleteFunc pass_on;
static FILE *file;

static void put(WplCapturedType type, const void *record, size_t size, const char *text) {
  static const char zeros[8];
  WplCaptured head = {type, size, text != NULL ? strlen(text) + 1 : 0};
  fwrite(&head, sizeof head, 1, file);
  fwrite(record, 1, size, file);
  fwrite(zeros, 1, WPL_PADDED(size) - size, file);
  fwrite(text != NULL ? text : "", 1, head.text_size, file);
  fwrite(zeros, 1, WPL_PADDED(head.text_size) - head.text_size, file);
}

static void put_record(CUpti_Activity *record, size_t size) {
  const char **name = wpl_name_in(record);
  if (record->kind == CUPTI_ACTIVITY_KIND_DEVICE)
    memset(&((CUpti_ActivityDevice4 *)record)->uuid, 1, sizeof(CUuuid));
  put(WPL_CAPTURED_RECORD, record, size, name != NULL ? *name : NULL);
}

static void CUPTIAPI on_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                               size_t used) {
  if (file != NULL) {
    flockfile(file);
    CUpti_Activity *next = NULL;
    for (bool more = cuptiActivityGetNextRecord(buffer, used, &next) == CUPTI_SUCCESS; more;) {
      CUpti_Activity *record = next;
      more = cuptiActivityGetNextRecord(buffer, used, &next) == CUPTI_SUCCESS;
      put_record(record, (more ? (uint8_t *)next : buffer + used) - (uint8_t *)record);
    }
    fflush(file);
    funlockfile(file);
  }
  pass_on(context, stream, buffer, size, file != NULL ? used : 0);
}

CUptiResult CUPTIAPI cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc requested,
                                                    CUpti_BuffersCallbackCompleteFunc completed) {
  const char *path = getenv("CAPTURE_TO");
  file = path != NULL ? fopen(path, "we") : NULL;
  const uint32_t domains[] = {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API};
  for (uint32_t i = 0; file != NULL && i < 2 * 2048; i++) {
    uint32_t key[] = {domains[i % 2], i / 2};
    const char *name;
    if (cuptiGetCallbackName(key[0], key[1], &name) == CUPTI_SUCCESS)
      put(WPL_CAPTURED_CALL_NAME, key, sizeof key, name);
  }
  pass_on = completed;
  __typeof__(&cuptiActivityRegisterCallbacks) real = dlsym(RTLD_NEXT, __func__);
  return real(requested, on_buffer);
}
