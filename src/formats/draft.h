#pragma once

#include "base/draft.h"
