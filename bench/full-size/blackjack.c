// Blackjack as examples/blackjack-shoe.dice has it, by a solver written for this game alone. Usage: blackjack DECKS
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SLOTS = 1 << 17 };
typedef struct { uint64_t key; double stand, play; } Known;
static Known table[SLOTS];
static int shoe[11], left, up;

static int value(int sum, int ace) { return ace && sum <= 11 ? sum + 10 : sum; }

// Adds the chance of each way that the dealer ends: 0 is bust, 22 a natural.
static void dealer(int sum, int ace, int cards, double p, double *ends) {
  int v = value(sum, ace);
  if (v >= 17) { ends[v > 21 ? 0 : v + (cards == 2 && v == 21)] += p; return; }
  for (int c = 1; c <= 10; c++) {
    if (!shoe[c]) continue;
    double q = p * shoe[c]-- / left--;
    dealer(sum + c, ace || c == 1, cards + 1, q, ends);
    shoe[c]++, left++;
  }
}

static Known hand(uint64_t key, int sum, int ace, int cards) {
  int v = value(sum, ace);
  if (v > 21) return (Known){0, -1, -1};
  size_t at = key * 0x9E3779B97F4A7C15u >> 47;
  for (; table[at].key; at = (at + 1) % SLOTS)
    if (table[at].key == key) return table[at];
  double ends[23] = {0}, stand = 0, hit = 0;
  dealer(up, up == 1, 1, 1, ends);
  for (int e = 0; e < 23; e++) stand += ends[e] * (cards == 2 && v == 21 ? 1.5 * (e != 22) : (v > e) - (v < e));
  for (int c = 1; c <= 10 && v < 21; c++) {
    if (!shoe[c]) continue;
    double p = 1.0 * shoe[c]-- / left--;
    hit += p * hand(key + (1ull << 5 * c), sum + c, ace || c == 1, cards + 1).play;
    shoe[c]++, left++;
  }
  while (table[at].key) at = (at + 1) % SLOTS;
  return table[at] = (Known){key, stand, v < 21 && hit > stand ? hit : stand};
}

int main(int argc, char **argv) {
  int decks = argc > 1 ? atoi(argv[1]) : 1;
  for (int c = 1; c <= 10; c++) left += shoe[c] = (c == 10 ? 16 : 4) * decks;
  double mean = 0;
  for (int deal = 0; deal < 1000; deal++) {
    int a = deal % 10 + 1, b = deal / 10 % 10 + 1;
    up = deal / 100 + 1;
    double p = 1.0 * shoe[a]-- / left--;
    p *= 1.0 * shoe[b]-- / left--;
    p *= 1.0 * shoe[up]-- / left--;
    uint64_t key = up + (1ull << 5 * a) + (1ull << 5 * b);
    int ace = a == 1 || b == 1;
    double best = hand(key, a + b, ace, 2).play, doubled = 0;
    for (int c = 1; c <= 10; c++) {
      if (!shoe[c]) continue;
      double q = 1.0 * shoe[c]-- / left--;
      doubled += 2 * q * hand(key + (1ull << 5 * c), a + b + c, ace || c == 1, 3).stand;
      shoe[c]++, left++;
    }
    mean += p * (value(a + b, ace) < 21 && doubled > best ? doubled : best);
    shoe[a]++, shoe[b]++, shoe[up]++, left += 3;
  }
  printf("%.12f\n", mean);
}
