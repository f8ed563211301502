// Solitaire Yahtzee as examples/yahtzee-game.dice has it, by a solver written for this game alone. Usage: yahtzee BOXES
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEEPS = 462, HANDS = 252, LINKS = 4368 };
static int dice[KEEPS][6], size[KEEPS], keeps, hand_keep[HANDS], hands;
static int roll_start[KEEPS + 1], roll_hand[LINKS], part_start[HANDS + 1], part_keep[LINKS];
static double roll_chance[LINKS], known[1 << 13][64][2];
static int points[HANDS][13][2], five_of[HANDS];

static void list_keeps(int face, int left, int *counts) {
  if (face == 6) {
    memcpy(dice[keeps], counts, sizeof dice[0]);
    size[keeps] = 5 - left;
    if (!left) hand_keep[hands++] = keeps;
    keeps++;
    return;
  }
  for (counts[face] = 0; counts[face] <= left; counts[face]++) list_keeps(face + 1, left - counts[face], counts);
}

static double chance_of(int keep, int hand) {
  static const int factorial[] = {1, 1, 2, 6, 24, 120};
  double p = factorial[5 - size[keep]];
  for (int f = 0; f < 6; f++) {
    int more = dice[hand_keep[hand]][f] - dice[keep][f];
    if (more < 0) return 0;
    p /= factorial[more];
    while (more--) p /= 6;
  }
  return p;
}

static void prepare(void) {
  int counts[6], n = 0;
  list_keeps(0, 5, counts);
  for (int k = 0; k < KEEPS; roll_start[++k] = n)
    for (int h = 0; h < HANDS; h++)
      if (chance_of(k, h)) roll_hand[n] = h, roll_chance[n++] = chance_of(k, h);
  n = 0;
  for (int h = 0; h < HANDS; part_start[++h] = n) {
    for (int k = 0; k < KEEPS; k++)
      if (chance_of(k, h)) part_keep[n++] = k;
    int *c = dice[hand_keep[h]], total = 0, alike = 0, kinds = 0, run = 0, longest = 0;
    five_of[h] = -1;
    for (int f = 0; f < 6; f++) {
      total += c[f] * (f + 1), kinds += c[f] > 0, run = c[f] ? run + 1 : 0;
      if (c[f] > alike) alike = c[f];
      if (run > longest) longest = run;
      if (c[f] == 5) five_of[h] = f;
    }
    for (int joker = 0; joker < 2; joker++) {
      int lower[] = {(alike >= 3) * total, (alike >= 4) * total, (joker || (alike == 3 && kinds == 2)) * 25,
                     (joker || longest >= 4) * 30, (joker || longest == 5) * 40, (alike == 5) * 50, total};
      for (int box = 0; box < 13; box++) points[h][box][joker] = box < 6 ? c[box] * (box + 1) : lower[box - 6];
    }
  }
}

static double turn(int open, int upper, int fifty) {
  if (!open) return upper >= 63 ? 35 : 0;
  if (known[open][upper][fifty]) return known[open][upper][fifty];
  double hand[HANDS], keep[KEEPS];
  for (int h = 0; h < HANDS; h++) {
    int five = five_of[h] >= 0, joker = five && !(open >> 11 & 1) && !(open >> five_of[h] & 1);
    hand[h] = 0;
    for (int rest = open; rest; rest &= rest - 1) {
      int box = __builtin_ctz(rest), got = points[h][box][joker], next = box < 6 ? upper + got : upper;
      double value = got + 100 * (five && fifty) + turn(open ^ 1 << box, next > 63 ? 63 : next, fifty || (box == 11 && five));
      if (value > hand[h]) hand[h] = value;
    }
  }
  for (int rerolls = 0; rerolls < 3; rerolls++) {
    for (int k = 0; k < (rerolls < 2 ? KEEPS : 1); k++) {
      double sum = 0;
      for (int i = roll_start[k]; i < roll_start[k + 1]; i++) sum += roll_chance[i] * hand[roll_hand[i]];
      keep[k] = sum;
    }
    for (int h = 0; h < HANDS && rerolls < 2; h++) {
      double best = 0;
      for (int i = part_start[h]; i < part_start[h + 1]; i++) best = keep[part_keep[i]] > best ? keep[part_keep[i]] : best;
      hand[h] = best;
    }
  }
  return known[open][upper][fifty] = keep[0];
}

int main(int argc, char **argv) {
  int boxes = argc > 1 ? atoi(argv[1]) : 13;
  prepare();
  printf("%.12f\n", turn((1 << 13) - (1 << (13 - boxes)), 0, 0));
}
