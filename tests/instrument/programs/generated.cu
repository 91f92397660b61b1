// Written in the style of GPU Coder's output under -gpuprofile. It is valid C++ too.
#include "tmwtypes.h"
#include <nvtx3/nvToolsExt.h>
#include <string>

#define TEXT(x) #x
#define TEXT_OF(x) TEXT(x)
#define AT_LINE TEXT_OF(__LINE__)
#define AT_LOCATION __FILE__ "#" AT_LINE

static void profileLoopStart(const char *name, int line, int trips, const std::string &more) {
  nvtxRangePushA(("#loop#" + std::string(name) + "##" + std::to_string(line) + "#" + std::to_string(trips) + more).c_str());
}

static void tally(const uint8_T gray[500], real_T hist[256]) {
  int32_T i;
  nvtxRangePushA("#fcn#tally#" AT_LOCATION);
  profileLoopStart("tally_loop_0", __LINE__, 499 + 1, "#I3");
  for (i = 0; i < 500; i++) {
    hist[gray[i]]++;
  }
  nvtxRangePop();
  nvtxRangePop();
}

static real_T equalize(const uint8_T gray[500]) {
  real_T hist[256] = {};
  int32_T k = 1;
  nvtxRangePushA("#entryPointFcn#equalize#" AT_LOCATION);
  nvtxMarkA("#tally#" AT_LINE);
  tally(gray, hist);
  nvtxRangePushA("#loop#equalize_whileloop_0##" AT_LINE);
  int32_T unused = 0;
  while (k < 256) {
    hist[k] += hist[k - 1];
    k++;
  }
  nvtxRangePop();
  nvtxRangePop();
  return hist[255] + unused;
}

int main() {
  static const uint8_T gray[500] = {};
  for (int run = 0; run < 2; run++) {
    nvtxMarkA("#entryPointStart#");
    equalize(gray);
    nvtxMarkA("#entryPointEnd#");
  }
}
