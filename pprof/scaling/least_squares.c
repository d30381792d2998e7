#include "pprof/scaling/least_squares.h"

#include <math.h>
#include <string.h>

#define LEAST_INDEPENDENT_SHARE 1e-6
#define HIGHEST_LEVERAGE (1 - 1e-9)

void least_squares_init(struct least_squares *system, size_t rows, struct pool *pool)
{
    *system = (struct least_squares){.rows = rows};
    for (size_t i = 0; i <= MOST_COLUMNS; i++) {
        system->residuals[i] = pool_allocate(pool, rows, sizeof(double));
        system->leverages[i] = pool_allocate(pool, rows, sizeof(double));
        if (i < MOST_COLUMNS)
            system->q[i] = pool_allocate(pool, rows, sizeof(double));
    }
}

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

bool least_squares_add(struct least_squares *system, const double *column)
{
    size_t rows = system->rows, added = system->columns;
    double *q = memcpy(system->q[added], column, rows * sizeof *q);
    double explained = 0;
    for (size_t j = 0; j < added; j++) {
        double along = system->r[j][added] = dot(system->q[j], q, rows);
        explained += along * along;
        for (size_t i = 0; i < rows; i++)
            q[i] -= along * system->q[j][i];
    }
    double length = system->r[added][added] = sqrt(dot(q, q, rows));
    if (!isfinite(length) || length <= LEAST_INDEPENDENT_SHARE * sqrt(explained))
        return false;
    double inverse = 1 / length;
    double projection = system->projections[added] =
        dot(q, system->residuals[added], rows) * inverse;
    for (size_t i = 0; i < rows; i++) {
        q[i] *= inverse;
        system->residuals[added + 1][i] = system->residuals[added][i] - projection * q[i];
        system->leverages[added + 1][i] = system->leverages[added][i] + q[i] * q[i];
    }
    system->columns++;
    return true;
}

void least_squares_solve(const struct least_squares *system, double *coefficients)
{
    for (size_t j = system->columns; j-- > 0;) {
        double rest = system->projections[j];
        for (size_t later = j + 1; later < system->columns; later++)
            rest -= system->r[j][later] * coefficients[later];
        coefficients[j] = rest / system->r[j][j];
    }
}

/* Leaving a row out divides its residual by 1 less its leverage, so nothing is fitted again. */
double least_squares_cross_validate(const struct least_squares *system)
{
    const double *residuals = system->residuals[system->columns];
    const double *leverages = system->leverages[system->columns];
    double sum = 0;
    for (size_t i = 0; i < system->rows; i++) {
        if (leverages[i] > HIGHEST_LEVERAGE)
            return INFINITY;
        double error = residuals[i] / (1 - leverages[i]);
        sum += error * error;
    }
    return sum / (double)system->rows;
}

double least_squares_variance(const struct least_squares *system)
{
    const double *residuals = system->residuals[system->columns];
    return dot(residuals, residuals, system->rows) / (double)(system->rows - system->columns);
}

double least_squares_leverage(const struct least_squares *system, const double *row)
{
    double solved[MOST_COLUMNS];
    for (size_t j = 0; j < system->columns; j++) {
        double rest = row[j];
        for (size_t earlier = 0; earlier < j; earlier++)
            rest -= system->r[earlier][j] * solved[earlier];
        solved[j] = rest / system->r[j][j];
    }
    return dot(solved, solved, system->columns);
}
