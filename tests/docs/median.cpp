// The manual's example program, which prints the median of the numbers on its standard input. It crashes when
// there are none. That bug is kept on purpose, so that the manual can show a real report.

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <limits>
#include <vector>

static double get_median(const std::vector<double>& sorted) {  // NOLINT(misc-use-anonymous-namespace)
  const double upper = sorted[sorted.size() / 2];
  return (sorted[(sorted.size() - 1) / 2] + upper) / 2;
}

int main() {
  std::vector<double> numbers;
  for (double number = 0; std::cin >> number;) numbers.push_back(number);
  std::ranges::sort(numbers);
  std::cout << std::setprecision(std::numeric_limits<double>::max_digits10) << get_median(numbers) << '\n';
}
