#pragma once

#include <cstdint>

// Images are stored as MATLAB stores them: column by column, one colour plane after another.
constexpr int ROWS = 1080, COLUMNS = 1920, PIXELS = ROWS * COLUMNS, LEVELS = 256;

void remove_fog(const uint8_t *img, uint8_t *out);
