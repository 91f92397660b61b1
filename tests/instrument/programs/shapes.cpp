// What C++ adds. What it prints must not change.
#include <array>
#include <cstdio>
#include <stdexcept>
#include <vector>

#define CONSTANT constexpr
#define SHOW(...) (std::puts(#__VA_ARGS__), __VA_ARGS__)
#define TEST(name) static void test_##name()

namespace geometry {
template <class T> struct Stack {
  std::vector<T> items;
  explicit Stack(int n) try : items(n) { std::puts("made"); } catch (...) { std::puts("failed"); }
  ~Stack() { std::puts("gone"); }
  T operator()(T start) const {
    for (const T &item : items) start += item + 1;
    return start;
  }
};
}

CONSTANT int factorial(int n) {
  int product = 1;
  for (int i = 2; i <= n; i++) product *= i;
  return product;
}
static_assert(factorial(5) == 120, "runs at compile time");
constexpr auto triangle = [](int n) { int sum = 0; while (n) sum += n--; return sum; };
static std::array<int, triangle(3)> six;

template <int N, class... Rest> int count_up(Rest... rest) {
  int sum = 0;
  for (int i = 0; i < N + int(sizeof...(rest)); i++) sum += std::printf("%d\n", i);
  if constexpr (N > 1) for (int i = 0; i < 6; i++) sum += i;
  return sum;
}

namespace {
void throws(int at) {
  for (int i = 0; i < 100; i++)
    try {
      if (i == at) throw std::runtime_error("thrown");
    } catch (int) {
    }
}
}

TEST(lambdas) {
  auto repeat = [&](auto n) { for (decltype(n) i = 0; i < n; i++) std::puts("again"); };
  repeat(2);
  repeat(1L);
  SHOW([] { for (int i = 0; i < 2; i++) std::puts("quoted"); }());
  struct Local { static void run() { std::puts("local"); } };
  Local::run();
  std::pair<int, int> pairs[] = {{1, 2}, {3, 4}};
  for (auto [a, b] : pairs) std::printf("%d\n", a + b);
}

int main() {
  std::printf("%d %g\n", geometry::Stack<int>(3)(1), geometry::Stack<double>(4)(1));
  std::printf("%d %zu\n", count_up<2>(1, 2), six.size());
  try {
    throws(4);
  } catch (const std::exception &error) {
    std::puts(error.what());
  }
  test_lambdas();
}
