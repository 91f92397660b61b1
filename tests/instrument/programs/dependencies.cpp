// Each loop's line ends with what the analysis should say of it.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <vector>

struct Node { Node *next; int value; };
struct Array { double *data; int *size; };
struct Point { float x, y; };
struct Matrix { float *cells; int width; float &operator()(int y, int x) { return cells[y * width + x]; } };
void opaque(int);
int *somewhere(int);
static float square(float x) { float y = x; y *= x; return y; }
static int calls;
static float counted(float x) { calls++; return x; }

void independent(float *a, const float *b, Point *points, Array *x, Matrix &m, int n, int w) {
  for (int i = 0; i < n; i++) a[i] = 2 * b[i] + a[i];                      // none
  for (int i = n - 1; i >= 0; --i) a[i] += std::sqrt(b[i - 1]) + square(b[i + 1]); // none
  for (int i = 0; i < n; i++) { float t = b[i]; t *= t; a[i] = t; }        // none
  for (int i = 0; i < n; i++) { a[3 * i] = a[3 * i + 1]; a[3 * i + 2] = 0; } // none
  for (int i = 0; i < n; i += 2) a[i] = a[i + 1];                          // none
  for (int i = 0; i < n; i++) points[i].x = points[i + 1].y;               // none
  for (int i = 0; i < x->size[0]; i++) x->data[i] *= 2;                    // none
  for (float *p = a; p != a + n; p++) *p = *p + 1;                         // none
  for (int i = 0; i < n; i++) *(a + i) = b[i];                             // none
  for (int y = 0; y < n; y++) {                                            // none
    float *row = a + y * w;
    for (int c = 0; c < w; c++) row[c] = b[y * w + c];                     // none
  }
  for (int y = 0; y < n; y++)                                              // none
    for (int c = 1; c < w; c++) a[y * w + c] += a[y * w + c - 1];          // recurrence a
  for (int y = 1; y < n; y++)                                              // recurrence m
    for (int c = 0; c < w; c++) m(y, c) = m(y - 1, c);                     // none
  int k = 0;
  while (k < n) { a[k] = 0; k++; }                                         // none
  for (int i = 0; i < n; i++) a[k++] = b[i];                               // none
}

// Generated code declares everything at the top.
void generated(double *out, const unsigned char *gray, double *hist, int n) {
  double t, s;
  int i, j, bin;
  for (i = 0; i < n; i++) { if (gray[i]) { t = 1; } else { t = 2; } out[i] = t; } // none
  for (i = 0; i < n; i++) {                                                // none
    s = 0;
    for (j = 0; j < 9; j++) s += gray[i + j];                              // reduction s
    out[i] = s;
  }
  for (i = 0; i < n; i++) { bin = static_cast<int>(gray[i] + 1U); hist[bin - 1]++; } // scatter hist
  for (i = 0; i < n; i++) { if (gray[i]) t = i; out[i] = t; }              // recurrence t
}

void scatters(int *count, const unsigned char *gray, std::vector<int> &v, std::map<int, int> &m, int n) {
  for (int p = 0; p < n; p++) count[gray[p]] += 1;                         // scatter count
  for (int p = 0; p < n; p++) count[p % 7] = count[p % 7] + 1;             // scatter count
  for (int p = 0; p < n; p++) { int &bin = count[gray[p]]; ++bin; }        // scatter count
  for (int value : v) m[value]++;                                          // scatter m
  for (int p = 0; p < n; p++) v.at(gray[p])++;                             // scatter v
  for (int y = 0; y < n; y++)                                              // scatter count
    for (int x = 0; x < n; x++) count[gray[y * n + x]]++;                  // scatter count
  for (int y = 0; y < n; y++)                                              // scatter count
    for (int x = 0; x < 3; x++) count[y + x] += gray[y];                   // none
}

float reductions(const float *b, float *c, const std::vector<float> &v, int n) {
  float sum = 0, most = 0;
  int found = 0, where = 0;
  for (int i = 0; i < n; i++) sum += b[i];                                 // reduction sum
  for (int i = 0; i < n; i++) sum = b[i] * b[i] + sum;                     // reduction sum
  for (float value : v) most = std::max(most, value);                      // reduction most
  for (auto it = v.begin(); it != v.end(); ++it) sum += *it;               // reduction sum
  for (int i = 0; i < n; i++) if (b[i] > most) { where = i; most = b[i]; } // reduction most
  for (int i = 0; i < n; i++) most = b[i] > most ? b[i] : most;            // reduction most
  for (int i = 0; i < n; i++) if (b[i] < 0) found++;                       // reduction found
  for (int i = 0; i < n; i++) if (b[i] < 0) found = 1;                     // reduction found
  for (int i = 0; i < n; i++)                                              // none
    for (int k = 0; k < n; k++) c[i] += b[i * n + k];                      // reduction c
  for (int i = 0; i < n; i++) *c += b[i];                                  // reduction c
  return sum + most + found + where;
}

void recurrences(float *a, const float *b, Node *list, std::vector<float> &v, int n) {
  float state = 0;
  int kept = 0;
  unsigned seed = 1;
  for (int i = 1; i < n; i++) a[i] = a[i - 1] + b[i];                      // recurrence a
  for (size_t i = 1; i < v.size(); i++) v[i] += v[i - 1];                  // recurrence v
  for (int i = 0; i < n; i++) { state += b[i]; a[i] = state; }             // recurrence state
  for (int i = 0; i < n; i++) state = 0.5f * state + b[i];                 // recurrence state
  for (int i = 0; i < n; i++) { state *= 2; state += b[i]; }               // recurrence state
  for (int i = 0; i < n; i++) { seed = seed * 69069 + 1; a[i] = seed; }    // recurrence seed
  for (int i = 0; i < n; i++) if (b[i] > 0) a[kept++] = b[i];              // recurrence kept
  for (int i = 0; i < n; i++) { a[i] = state; state = b[i]; }              // recurrence state
  for (Node *node = list; node; node = node->next) node->value = 0;        // recurrence node
  for (int step = 0; step < n; step++)                                     // recurrence a
    for (int i = 0; i < n; i++) a[i] = a[i] * b[i] + 1;                    // none
  for (int i = 0; i < n; i++) { static int last; a[i] = last; last = i; }  // recurrence last
}

void unknowns(float *a, const int *index, std::vector<float> &v, volatile int *flag, int n, int shift) {
  for (int i = 0; i < n; i++) opaque(i);                                   // unknown opaque
  for (int i = 0; i < n; i++) a[i] = counted(i);                           // unknown counted
  for (int i = 0; i < n; i++) v.push_back(i);                              // unknown push_back
  for (int i = 0; i < n; i++) if (a[i] < 0) break;                         // unknown early
  for (int i = 0; i < n; i++) a[i] = a[index[i]];                          // unknown element
  for (int i = 0; i < n; i++) a[i] = a[i + shift];                         // unknown element
  for (int i = 0; i < n; i++) a[i] = a[0] + 1;                             // unknown element
  while (*flag) {}                                                         // unknown number
  for (int i = 0; i < n; i++) { int *p = somewhere(i); *p = 0; }           // unknown somewhere
}

struct Filter {
  std::vector<float> values;
  float total;
  void run() {
    for (float &value : values) value *= 2;                                // none
    for (size_t i = 0; i < values.size(); i++) total += values[i];         // reduction total
  }
};

template <class T> T generic(std::vector<T> &v, T *count, int n) {
  T sum = 0;
  for (int i = 0; i < n; i++) v[i] = v[i] * 2;                             // none
  for (int i = 0; i < n; i++) sum += v[i];                                 // reduction sum
  for (int i = 0; i < n; i++) count[v[i]]++;                               // scatter count
  return sum;
}
