// The Royal Game of Ur as examples/ur.dice has it, by a solver written for this game alone. Usage: ur PIECES
// A side is a bit for each of the squares 1 to 14, and above those the number of pieces that wait.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SHARED = 0x1FE0, ROSETTES = 1 << 4 | 1 << 8 | 1 << 14, WAITS = 1 << 15, WON = -1 };
static const double CHANCE[] = {1 / 16., 4 / 16., 6 / 16., 4 / 16., 1 / 16.};
static int pieces, sides, side[1 << 15], number[8 << 15];

static int left(int s) { return __builtin_popcount(s & (WAITS - 1)) + s / WAITS; }
static int at(int mine, int yours) { return number[mine] * sides + number[yours]; }

// Lists the states that each roll can lead to: 2 * state + 1 where the turn passes. Each list ends in 0.
static int32_t *moves(int mine, int yours, int32_t *out) {
  for (int steps = 0; steps < 5; steps++, *out++ = 0) {
    int32_t *first = out;
    for (int from = 0; steps && from + steps <= 15; from++) {
      int to = from + steps, bit = to < 15 ? 1 << to : 0;
      if (!(from ? mine >> from & 1 : mine >= WAITS) || mine & bit || (to == 8 && yours & bit)) continue;
      int moved = mine - (from ? 1 << from : WAITS) + bit, hit = yours & bit & SHARED ? yours - bit + WAITS : yours;
      *out++ = !moved ? WON : bit & ROSETTES ? 2 * at(moved, yours) : 2 * at(hit, moved) + 1;
    }
    if (out == first) *out++ = 2 * at(yours, mine) + 1;
  }
  return out;
}

int main(int argc, char **argv) {
  pieces = argc > 1 ? atoi(argv[1]) : 2;
  for (int s = 0; s < 8 << 15; s += 2)
    if (left(s) <= pieces) side[number[s] = sides++] = s;
  size_t all = (size_t)sides * sides;
  double *win = calloc(all, sizeof *win);
  int32_t *states = malloc(all * sizeof *states), *list = malloc(all * (6 + 4 * pieces) * sizeof *list);
  // Pieces that have left never return, so each pair of counts is solved by itself.
  for (int a = 1; a <= pieces; a++)
    for (int b = 1; b <= a; b++) {
      int32_t *end = list, count = 0;
      for (int i = 1; i < sides; i++)
        for (int j = 1; j < sides; j++) {
          int m = left(side[i]), y = left(side[j]);
          if (side[i] & side[j] & SHARED || !((m == a && y == b) || (m == b && y == a))) continue;
          states[count++] = i * sides + j, end = moves(side[i], side[j], end);
        }
      for (double change = 1; change > 1e-14;) {
        int32_t *move = list;
        change = 0;
        for (int k = 0; k < count; k++) {
          double sum = 0;
          for (int steps = 0; steps < 5; steps++, move++) {
            double best = 0;
            for (; *move; move++) {
              double v = *move == WON ? 1 : *move & 1 ? 1 - win[*move / 2] : win[*move / 2];
              best = v > best ? v : best;
            }
            sum += CHANCE[steps] * best;
          }
          change = fmax(change, fabs(sum - win[states[k]])), win[states[k]] = sum;
        }
      }
    }
  printf("%.12f\n", win[at(pieces * WAITS, pieces * WAITS)]);
}
