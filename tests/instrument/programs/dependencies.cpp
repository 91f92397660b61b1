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

struct Tree { Tree *parent; int depth; float mass; };
struct Ring { float *cells; int size; float &operator[](int i) { return cells[i % size]; } };
struct Sink { float *next; void put(float x) { *next = x; } };
static float table[100], weights[100];
static float *const shifted = table + 1;
static float before(int i) { return table[i - 1]; }
static float through(int i) { return before(i); }
static float weight(int i) { return weights[i]; }
static float left_of(const float *p) { return p[-1]; }
static float at(const float *p, int i) { return p[i]; }
static float norm(const Point &p) { return p.x * p.x + p.y * p.y; }
static int above(const Tree &t) { return t.parent->depth; }

void hidden_by_calls(float *a, const float *b, Point *points, Tree *t, int n) {
  auto previous = [&](int i) { return a[i - 1]; };
  auto cell = [&](int i) -> float & { return a[i]; };
  auto scaled = [&](int i) { return 2 * b[i]; };
  for (int i = 1; i < n; i++) table[i] = before(i) + 1;                    // unknown before
  for (int i = 1; i < n; i++) table[i] = through(i);                       // unknown through
  for (int i = 1; i < n; i++) a[i] = previous(i);                          // unknown previous
  for (int i = 1; i < n; i++) cell(i) = a[i - 1];                          // unknown pointer
  for (int i = 1; i < n; i++) a[i] = left_of(&a[i]);                       // unknown element
  for (int i = 1; i < n; i++) a[i] = at(a, i - 1);                         // unknown element
  for (int i = 1; i < n; i++) t[i].depth = above(t[i]) + 1;                // unknown above
  for (int i = 1; i < n; i++) { Sink sink{a}; sink.put(b[i]); }            // unknown put
  for (int i = 1; i < n; i++) table[i] = weight(i);                        // none
  for (int i = 1; i < n; i++) a[i] = scaled(i) + at(b, i - 1);             // none
  for (int i = 1; i < n; i++) a[i] = norm(points[i]);                      // none
}

void hidden_by_pointers(float *a, float *b, float **rows, Tree *t, Tree **nodes, int n, bool either) {
  for (int i = 1; i < n; i++) t[i].depth = t[i].parent->depth + 1;         // unknown pointer
  for (int i = 1; i < n; i++) { Tree copy = t[i]; t[i].depth = copy.parent->depth; } // unknown pointer
  for (int i = 1; i < n; i++) t[i].parent->mass += t[i].mass;              // unknown pointers
  for (int i = 1; i < n; i++) nodes[i]->depth++;                           // unknown pointers
  for (int i = 1; i < n; i++) a[i] = *rows[i];                             // unknown pointer
  for (int i = 1; i < n; i++) a[i] = (either ? a : b)[i - 1];              // unknown element
  for (int i = 1; i < n; i++) a[i] = t[i].parent->mass;                    // none
  for (int i = 1; i < n; i++) rows[i][0] = a[i];                           // none
}

void hidden_by_names(float *a, float *b, std::vector<float> &v, Array *x, int n) {
  float *next = a + 1, *later, *inside = v.data(), *other = b + 1;
  std::vector<float> &same = v, copy(v.begin(), v.end());
  auto second = v.begin() + 1;
  double *data = x->data;
  later = &a[2];
  for (int i = 0; i < n; i++) next[i] = a[i];                              // unknown same memory
  for (int i = 0; i < n; i++) next[i] = later[i];                          // unknown same memory
  for (int i = 0; i < n; i++) next[i] = at(a, i);                          // unknown same memory
  for (int i = 0; i < n; i++) shifted[i] = table[i];                       // unknown same memory
  for (int i = 1; i < n; i++) inside[i] = v[i - 1];                        // unknown same memory
  for (int i = 1; i < n; i++) same[i] = v[i - 1];                          // unknown same memory
  for (int i = 0; i < n; i++) second[i] = v[i];                            // unknown same memory
  for (int i = 1; i < n; i++) data[i] = x->data[i - 1];                    // unknown same memory
  for (int i = 1; i < n; i++) { auto it = v.begin() + i; *it = *(it - 1); } // unknown pointer
  for (float &e : v) e /= v[0];                                            // unknown element
  for (int i = 0; i < n; i++) next[i] = other[i];                          // none
  for (int i = 1; i < n; i++) copy[i] = v[i - 1];                          // none
  for (auto it = v.begin(); it != v.end(); ++it) *it *= 2;                 // none
}

void two_buffers(float *from, float *to, int n) {
  for (int i = 1; i < n; i++) to[i] = from[i - 1];                         // none
  float *spare = from;
  from = to;
  to = spare;
}

void hidden_otherwise(float *a, const char *s, std::map<int, int> &m, std::vector<bool> &bits, Ring &ring, int n) {
  int count = 0;
  bool done = false;
  for (int i = 0; i < n; i++) m[i] = i;                                    // unknown indices
  for (int i = 0; i < n; i++) bits[i] = a[i] > 0;                          // unknown indices
  for (int i = 0; i < n; i++) ring[i] = a[i];                              // unknown indices
  for (int i = 0; i < n; i++) a[int(i * 0.5)] = i;                         // scatter a
  for (int i = 0; i < n; i++) a[(unsigned char)i] = i;                     // scatter a
  for (int i = 0; i < n; i++) a[0] = i;                                    // unknown overwrites
  for (int i = 0; i < n; i++) __atomic_fetch_add(&count, 1, 0);            // unknown atomic
  while (*s == ' ') s++;                                                   // unknown number
  for (int i = 0; i < n && a[i] > 0; i++) a[i] = 0;                        // unknown number
  for (int i = 0; i < n && !done; i++) { a[i] = 0; done = s[i]; }          // recurrence done
  for (int i = 0; i < n; i++) a[i] = ring[i];                              // none
}

struct Timer { ~Timer() { calls++; } };
template <class T> struct Guard { ~Guard() { calls++; } };
struct Timed { Timer timer; };
struct Plain { float x; ~Plain() {} };
struct View { float *cells; };
struct Window { float *cells; Window(float *first) : cells(first) {} };
union Bits { float real; int whole; };
union Block { float reals[64]; char bytes[256]; };
static float timed(float x) { Timer timer; return x; }
static int numbered(int number = calls++) { return number; }
static float ahead(int i) { return shifted[i]; }

void hidden_by_the_language(float *a, float *b, Bits *bits, Block &block, int n) {
  auto next = [count = 0]() mutable { return count++; };
  View view = {a + 1};
  Window window(a + 1);
  for (int i = 0; i < n; i++) { Timer timer; a[i] = 0; }                   // unknown Timer
  for (int i = 0; i < n; i++) { Timed both; a[i] = 0; }                    // unknown Timed
  for (int i = 0; i < n; i++) { Guard<int> guard; a[i] = 0; }              // unknown Guard
  for (int i = 0; i < n; i++) a[i] = timed(b[i]);                          // unknown timed
  for (int i = 0; i < n; i++) a[i] = numbered();                           // unknown numbered
  for (int i = 0; i < n; i++) a[i] = next();                               // unknown next
  for (int i = 0; i < n; i++) table[i] = ahead(i);                         // unknown ahead
  for (int i = 0; i < n; i++) view.cells[i] = a[i];                        // unknown same memory
  for (int i = 0; i < n; i++) window.cells[i] = a[i];                      // unknown same memory
  for (int i = 1; i < n; i++) bits[i].real = bits[i - 1].whole;            // recurrence bits
  for (int i = 0; i < n; i++) block.reals[i] = block.bytes[i];             // unknown indices
  for (int i = 0; i < n; i++) { Plain p = {b[i]}; a[i] = p.x; }            // none
  for (int i = 0; i < n; i++) view.cells[i] = b[i];                        // none
  for (int i = 0; i < n; i++) { Bits t; t.real = b[i]; a[i] = t.whole; }   // none
}

struct Numbered { int number = calls++; };
static float *second_of_table() { return table + 1; }

void hidden_in_plain_sight(float *a, std::vector<float> &v, int n) {
  float *got = second_of_table();
  for (int i = 0; i < n; i++) { Numbered one; a[i] = one.number; }         // unknown Numbered
  for (int i = 0; i < n; i++) got[i] = table[i];                           // unknown same memory
  for (int i = 0; i < n; i++) { int k = i; int &same = k; same = 0; a[k]++; } // scatter a
  for (int i = 0; i < n; i++) { std::vector<float> mine; mine.swap(v); }   // unknown swap
  for (int i = 0; i < n; i++) { std::vector<float> mine(v); a[i] = mine[0]; } // none
  for (int i = 0; i < n; i++)                                              // scatter a
    for (int j = 0; j < 4; j++) a[2 * i + j] += 1;                         // none
  for (int i = 0; i < n; i++)                                              // none
    for (int j = 0; j < 4; j++) a[4 * i + j] += 1;                         // none
}

void second_of(float *whole, float **part);
void third_of(float *whole, float *&part);
void make_two(const char *name, float **one, float **other);

void tied_before_the_loop(float *a, float *b, float *c, std::vector<float> &v, int n) {
  float *by_address, *by_reference, *one, *other;
  second_of(a, &by_address);
  third_of(a, by_reference);
  make_two("grid", &one, &other);
  unsigned long number = (unsigned long)a + 4;
  float *by_number = (float *)((unsigned long)a + 4), *by_variable = (float *)number;
  float *now = b, *next = a + 1, *front = b, *back = c;
  std::swap(now, next);
  std::swap(front, back);
  for (int i = 0; i < n; i++) by_address[i] = a[i];                        // unknown same memory
  for (int i = 0; i < n; i++) by_reference[i] = a[i];                      // unknown same memory
  for (int i = 0; i < n; i++) by_number[i] = a[i];                         // unknown same memory
  for (int i = 0; i < n; i++) by_variable[i] = a[i];                       // unknown same memory
  for (int i = 0; i < n; i++) now[i] = a[i];                               // unknown same memory
  for (int i = 0; i < n; i++) { std::vector<float> mine(std::move(v)); a[i] = mine.size(); } // unknown move
  for (int i = 0; i < n; i++) by_address[i] = b[i];                        // none
  for (int i = 0; i < n; i++) one[i] = other[i + 1];                       // none
  for (int i = 0; i < n; i++) front[i] = back[i + 1];                      // none
}

struct Pair { float one, other; };
struct OneRow { float *data; float &operator()(int, int x) { return data[x]; } };
struct Diagonals { float *data; float &operator()(int y, int x) { return data[y + x]; } };

void steps_of_other_sizes(float *a, std::vector<Pair> &pairs, std::vector<float> &v, OneRow row, Diagonals band, int n) {
  auto &[first, second] = pairs[0];
  for (int i = 0; i < n; i++) ((char *)a)[i] = a[i];                       // unknown element
  for (int i = 0; i < n; i++) *(Pair *)(a + i) = Pair();                   // unknown element
  for (int i = 0; i < n; i++) ((Pair *)a)[i].one = ((Pair *)a)[i].other;   // none
  for (int i = 0, j = n; i < n; i++, j--) a[i + j] = i;                    // unknown element
  for (int i = 0; i < 9; i++) a[i * (n + 2)] = i;                          // none
  for (float x = 0; x < n; x += 0.5f) a[(int)x] = x;                       // scatter a
  for (int i = 0; i < n; i++) pairs[i].one -= first;                       // unknown same memory
  for (int i = 0; i < n; i++) a[i] -= first;                               // none
  for (int i = 0; i < n; i++) row(i, 0) = i;                               // unknown two indices
  for (int i = 0; i < n; i++) band(i, n - i) = i;                          // unknown two indices
  for (float &each : v)                                                    // recurrence v
    for (int i = 0; i < n; i++) v[i] -= each;                              // unknown same memory
}

struct Holder { std::vector<float> values; float *start() { return values.data(); } };

void results_of_calls(std::vector<float> &v, std::vector<float> &w, Holder &holder, Pair *pairs, float **links, int n) {
  const float &last = v.back(), &either = n > 1 ? v[0] : v[1], &larger = std::max(v[0], v[1]);
  float *front = &v.front(), *start = holder.start(), copied = v.back();
  for (int i = 0; i < n; i++) v[i] /= last;                                // unknown same memory
  for (int i = 0; i < n; i++) v[i] /= either;                              // unknown same memory
  for (int i = 0; i < n; i++) v[i] /= larger;                              // unknown same memory
  for (int i = 1; i < n; i++) v[i] = front[i - 1];                         // unknown same memory
  for (int i = 1; i < n; i++) holder.values[i] = start[i - 1];             // unknown same memory
  for (int i = 0; i < n; i++) pairs[i].one = *links[i];                    // unknown pointer
  for (int i = 0; i < n; i++) w[i] /= last;                                // none
  for (int i = 0; i < n; i++) v[i] /= copied;                              // none
}

void ends_of_rows(float *a, int n) {
  for (int i = 1; i < n; i++)                                              // unknown
    for (int j = 0; j < n; j++) a[i * n + j] += a[i * n + j - 1];          // recurrence a
  for (int i = 0; i < n; i++)                                              // none
    for (int j = 1; j < n; j++) a[i * n + j] += a[i * n + j - 1];          // recurrence a
  for (int i = 0; i < n; i++)                                              // unknown
    for (int j = 1; j < n; j++) a[i * n + j] += a[i * n + j - 2];          // recurrence a
  for (int i = 0; i < n; i++)                                              // none
    for (int j = n - 2; j >= 0; j--) a[i * n + j] += a[i * n + j + 1];     // recurrence a
  for (int i = 0; i < n; i++)                                              // unknown
    for (int j = 0; j <= n; j++) a[i * n + j] = i;                         // none
  for (int i = 0; i < n; i++)                                              // none
    for (int j = 0; j <= n; j++) a[i * (n + 1) + j] = i;                   // none
  for (int i = 0; i < n; i++)                                              // none
    for (int j = 1; j <= n; j++) a[i * n + j] = i;                         // none
  for (int i = 0; i < n; i++)                                              // none
    for (int j = 0; j <= i; j++) a[i * n + j] = i;                         // none
}

struct Settings { Point origin; float scale; float *out; };

void across_members(Point *v, Point one, Settings *all, int n) {
  float *q = &v[0].x, *copy = q, *only = &v[0].x, *walker = &v[0].x, *scale = &all->scale;
  for (int i = 0; i < n; i++) v[i].y = q[i];                               // unknown same memory
  for (int i = 0; i < n; i++) v[i].y = copy[i];                            // unknown same memory
  for (int i = 0; i < n; i++) v[i].y = *walker++;                          // unknown same memory
  float *held = &v[0].x, *cast = &v[0].x, &first = v[0].x;
  struct { float *data; } view = {&v[0].x};
  for (int i = 0; i < n; i++) { float *p = held; v[i].y = p[i]; }          // unknown same memory
  for (int i = 0; i < n; i++) v[i].y = ((Point *)cast)[i / 2].y;           // unknown same memory
  for (int i = 0; i < n; i++) v[i].y = view.data[i];                       // unknown same memory
  for (int i = 0; i < n; i++) v[i].y = (&first)[i];                        // unknown same memory
  for (int i = 0; i < n; i++) v[i].y = (&v[0].x)[i];                       // unknown
  for (int i = 0; i < n; i++) { float *p = &v[i].x; v[i].y = p[3]; }       // unknown
  for (int i = 0; i < n; i++) { float *p = &v[i].x; v[i].y = p[0]; }       // none
  for (int i = 0; i < n; i++) v[i].y = *only;                              // none
  for (int i = 0; i < n; i++) all->out[i] *= *scale;                       // none
  for (int i = 0; i < 2; i++) all->out[i] = (&one.x)[i];                   // none
}
