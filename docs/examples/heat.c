/* The heat equation on the unit square, by Crank-Nicolson steps that are solved with multigrid.
 * It starts from a sine, whose decay is known exactly, and checks itself against that.
 *
 *     heat params/heat.inputs [key=value ...] */
#include <tinyprof.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PI 3.14159265358979323846

/* (n + 1) x (n + 1) points. The boundary stays 0. */
typedef struct grid {
    int n;
    double *at;
} grid;

#define AT(g, i, j) (g).at[(size_t)(i) * (size_t)((g).n + 1) + (size_t)(j)]
#define NEIGHBOURS(g, i, j)                                                                        \
    (AT(g, (i)-1, j) + AT(g, (i) + 1, j) + AT(g, i, (j)-1) + AT(g, i, (j) + 1))

static int cells = 256, steps = 20, sweeps = 2, max_cycles = 30;
static double dt = 1e-3, diffusivity = 1, tolerance = 1e-9;
static tp_arena *fields, *scratch;

static grid make_grid(tp_arena *arena, int n) {
    grid g = {n, tp_arena_calloc(arena, (size_t)(n + 1) * (size_t)(n + 1), sizeof(double))};
    if (!g.at) {
        fprintf(stderr, "heat: %s\n", tp_last_error());
        exit(EXIT_FAILURE);
    }
    return g;
}

/* Each step solves u - c (NEIGHBOURS - 4 u) = f, with this c. */
static double coupling(grid g) {
    return 0.5 * dt * diffusivity * g.n * g.n;
}

/* Red-black Gauss-Seidel. */
static void smooth(grid u, grid f) {
    TP_FUNCTION();
    double c = coupling(u), scale = 1 / (1 + 4 * c);
    for (int pass = 0; pass < 2 * sweeps; pass++)
        for (int i = 1; i < u.n; i++)
            for (int j = 1 + (i + pass) % 2; j < u.n; j += 2)
                AT(u, i, j) = scale * (AT(f, i, j) + c * NEIGHBOURS(u, i, j));
}

/* Gives the largest entry. */
static double residual(grid r, grid u, grid f) {
    TP_FUNCTION();
    double c = coupling(u), largest = 0;
    for (int i = 1; i < u.n; i++) {
        for (int j = 1; j < u.n; j++) {
            AT(r, i, j) = AT(f, i, j) - (1 + 4 * c) * AT(u, i, j) + c * NEIGHBOURS(u, i, j);
            largest = fabs(AT(r, i, j)) > largest ? fabs(AT(r, i, j)) : largest;
        }
    }
    return largest;
}

static grid coarsen(grid fine) {
    TP_FUNCTION();
    grid coarse = make_grid(scratch, fine.n / 2);
    for (int i = 1; i < coarse.n; i++)
        for (int j = 1; j < coarse.n; j++)
            AT(coarse, i, j) = (4 * AT(fine, 2 * i, 2 * j) + NEIGHBOURS(fine, 2 * i, 2 * j)) / 8;
    return coarse;
}

static void interpolate(grid fine, grid coarse) {
    TP_FUNCTION();
    for (int i = 1; i < fine.n; i++)
        for (int j = 1; j < fine.n; j++)
            AT(fine, i, j) +=
                (AT(coarse, i / 2, j / 2) + AT(coarse, (i + 1) / 2, j / 2) +
                 AT(coarse, i / 2, (j + 1) / 2) + AT(coarse, (i + 1) / 2, (j + 1) / 2)) /
                4;
}

/* Gives the residual from before the coarse correction. */
static double v_cycle(grid u, grid f) {
    TP_FUNCTION();
    smooth(u, f);
    if (u.n <= 2)
        return 0;
    grid r = make_grid(scratch, u.n);
    double largest = residual(r, u, f);
    grid coarse_f = coarsen(r);
    tp_arena_free(scratch, r.at);
    grid correction = make_grid(scratch, coarse_f.n);
    v_cycle(correction, coarse_f);
    interpolate(u, correction);
    tp_arena_free(scratch, correction.at);
    tp_arena_free(scratch, coarse_f.at);
    smooth(u, f);
    return largest;
}

static void right_hand_side(grid f, grid u) {
    TP_FUNCTION();
    double c = coupling(u);
    for (int i = 1; i < u.n; i++)
        for (int j = 1; j < u.n; j++)
            AT(f, i, j) = (1 - 4 * c) * AT(u, i, j) + c * NEIGHBOURS(u, i, j);
}

static void step(grid u, grid f) {
    TP_FUNCTION();
    right_hand_side(f, u);
    for (int cycle = 0; cycle < max_cycles && v_cycle(u, f) > tolerance; cycle++) {
    }
    tp_step();
}

static grid exact_solution(double time) {
    TP_FUNCTION();
    grid g = make_grid(fields, cells);
    double height = exp(-2 * PI * PI * diffusivity * time);
    for (int i = 1; i < cells; i++)
        for (int j = 1; j < cells; j++)
            AT(g, i, j) = height * sin(PI * i / cells) * sin(PI * j / cells);
    return g;
}

static double largest_error(grid u, double time) {
    TP_SCOPE("check");
    grid exact = exact_solution(time);
    double largest = 0;
    for (int i = 1; i < u.n; i++)
        for (int j = 1; j < u.n; j++)
            largest = fmax(largest, fabs(AT(u, i, j) - AT(exact, i, j)));
    tp_arena_free(fields, exact.at);
    return largest;
}

/* A key that is missing keeps the value that it has. */
static bool read_parameters(void) {
    tp_params *heat = tp_params_view(tp_params_global(), "heat");
    tp_params *mg = tp_params_view(tp_params_global(), "mg");
    if (tp_params_int_default(heat, "n_cell", &cells) ||
        tp_params_int_default(heat, "steps", &steps) || tp_params_double_default(heat, "dt", &dt) ||
        tp_params_double_default(heat, "diffusivity", &diffusivity) ||
        tp_params_int_default(mg, "sweeps", &sweeps) ||
        tp_params_int_default(mg, "max_cycles", &max_cycles) ||
        tp_params_double_default(mg, "tolerance", &tolerance)) {
        fprintf(stderr, "heat: %s\n", tp_last_error());
        return false;
    }
    bool is_power_of_two = cells >= 2 && !(cells & (cells - 1));
    if (!is_power_of_two)
        fprintf(stderr, "heat: heat.n_cell must be a power of two\n");
    return is_power_of_two;
}

int main(int argc, char **argv) {
    if (tp_initialize(argc, argv) != TP_OK || !read_parameters())
        return EXIT_FAILURE;
    fields = tp_arena_create("fields");
    scratch = tp_arena_create("scratch");

    TP_BEGIN("main");
    grid u = exact_solution(0), f = make_grid(fields, cells);
    for (int i = 0; i < steps; i++)
        step(u, f);
    double error = largest_error(u, steps * dt);
    tp_arena_free(fields, f.at);
    tp_arena_free(fields, u.at);
    TP_END("main");

    /* The scheme is of second order in space and in time. */
    double rate = 2 * PI * PI * diffusivity * dt;
    double allowed = 0.4 / cells / cells + 0.04 * rate * rate + steps * tolerance;
    printf("%d x %d cells, %d steps: largest error %.2e, allowed %.2e: %s\n\n", cells, cells, steps,
           error, allowed, error <= allowed ? "ok" : "WRONG");
    return tp_finalize() == TP_OK && error <= allowed ? EXIT_SUCCESS : EXIT_FAILURE;
}
