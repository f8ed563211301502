// Pig as examples/pig.dice has it, by a solver written for this game alone. Usage: pig GOAL
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static int goal;
static double *start, *pot;  // start[mine][yours]: the chance of winning as a turn begins

static double turn(int mine, int yours) {
  double lost = 1 - start[yours * goal + mine], roll = 0;
  for (int face = 0; face < 6; face++) pot[goal - mine + face] = 1;
  for (int k = goal - mine - 1; k >= 0; k--) {
    roll = (lost + pot[k + 2] + pot[k + 3] + pot[k + 4] + pot[k + 5] + pot[k + 6]) / 6;
    double hold = 1 - start[yours * goal + mine + k];
    pot[k] = roll > hold ? roll : hold;
  }
  return roll;
}

int main(int argc, char **argv) {
  goal = argc > 1 ? atoi(argv[1]) : 100;
  start = calloc(goal * goal, sizeof *start), pot = calloc(goal + 7, sizeof *pot);
  for (int a = goal - 1; a >= 0; a--)
    for (int b = goal - 1; b >= a; b--)
      for (double change = 1; change > 1e-15;) {
        double before = start[a * goal + b];
        start[b * goal + a] = turn(b, a);
        start[a * goal + b] = turn(a, b);
        change = fabs(start[a * goal + b] - before);
      }
  printf("%.12f\n", start[0]);
}
