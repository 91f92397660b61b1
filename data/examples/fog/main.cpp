// Makes a foggy image, removes the fog twice, and checks the result against the same steps on the CPU.
#include "../example.h"
#include "fog.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

using Image = std::vector<uint8_t>;

// Ridges under a pale sky, with fog that thickens towards the horizon.
static Image make_foggy_image() {
  Image img(3 * PIXELS);
  for (int column = 0; column < COLUMNS; column++) {
    int horizon = ROWS / 3 + int(60 * std::sin(column / 170.0) + 25 * std::sin(column / 47.0));
    for (int row = 0; row < ROWS; row++) {
      const int sky[3] = {120, 160, 230}, land[3] = {30 + column / 16, 60 + row / 9, 25};
      int fog = 200 - 130 * std::abs(row - horizon) / ROWS;
      for (int c = 0; c < 3; c++) {
        int light = row < horizon ? sky[c] : land[c];
        img[c * PIXELS + column * ROWS + row] = (light * (255 - fog) + 235 * fog) / 255;
      }
    }
  }
  return img;
}

static Image blur_on_cpu(const Image &veil) {
  Image blurred(PIXELS);
  for (int column = 0; column < COLUMNS; column++) {
    const uint8_t *left = &veil[std::max(column - 1, 0) * ROWS], *middle = &veil[column * ROWS],
                  *right = &veil[std::min(column + 1, COLUMNS - 1) * ROWS];
    for (int row = 0; row < ROWS; row++) {
      int up = std::max(row - 1, 0), down = std::min(row + 1, ROWS - 1);
      int corners = left[up] + left[down] + right[up] + right[down];
      int sides = left[row] + right[row] + middle[up] + middle[down];
      blurred[column * ROWS + row] = (corners + 2 * sides + 4 * middle[row] + 8) / 16;
    }
  }
  return blurred;
}

static Image remove_fog_on_cpu(Image img) {
  Image dark(PIXELS);
  for (int p = 0; p < PIXELS; p++)
    dark[p] = std::min({img[p], img[PIXELS + p], img[2 * PIXELS + p]});
  Image smooth = blur_on_cpu(blur_on_cpu(blur_on_cpu(dark)));
  std::vector<int> below(LEVELS);
  for (int p = 0; p < PIXELS; p++) {
    int veil = 9 * std::min(smooth[p], dark[p]) / 10;
    for (int i = p; i < 3 * PIXELS; i += PIXELS)
      img[i] = 255 * (img[i] - veil) / (255 - veil);
    below[(77 * img[p] + 150 * img[PIXELS + p] + 29 * img[2 * PIXELS + p]) / 256]++;
  }
  std::partial_sum(below.begin(), below.end(), below.begin());
  int low = std::upper_bound(below.begin(), below.end(), PIXELS / 100) - below.begin();
  int high = std::lower_bound(below.begin(), below.end(), 99 * PIXELS / 100) - below.begin();
  for (uint8_t &level : img)
    level = std::clamp(255 * (level - low) / std::max(high - low, 1), 0, 255);
  return img;
}

int main() {
  Image img = make_foggy_image(), expected = remove_fog_on_cpu(img), out(3 * PIXELS);

  // The first run also pays for starting CUDA.
  for (int run = 0; run < 2; run++) {
    Run marked;
    remove_fog(img.data(), out.data());
  }

  if (!cuda_succeeded())
    return 1;
  if (out != expected) {
    fputs("The GPU's image differs from the CPU's.\n", stderr);
    return 1;
  }
  printf("Removed the fog from a %dx%d image twice. The result is correct.\n", COLUMNS, ROWS);
  return 0;
}
