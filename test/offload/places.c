/* Calls the kernel of places.yaml twice, for any target. Prints what differs from the expected. */
#include <stdio.h>

enum { N = 5, M = 4, SIDE = 8 };

void places(int n, int m, double **R, const double *const *Q, double D[n][m], double P[n][m]);

double Moved[SIDE];
extern double Kept[SIDE][SIDE];
#if defined _OPENMP && !defined _OPENACC
#pragma omp declare target(Kept)
#endif

static double rows[N][M], others[N][M], device[N][M], present[N][M];

static void call(double **R, const double *const *Q, double (*D)[M])
{
    places(0, 0, R, Q, D, present);
    places(N, M, R, Q, D, present);
    places(N, M, R, Q, D, present);
}

#ifdef _OPENACC
void *acc_deviceptr(void *host);
#endif

/* While the device has the data, the host's copy is wrong. */
static void run(double **R, const double *const *Q)
{
#if defined _OPENACC
    /* GCC leaves the effect of declare to the device's loader, so this does it. */
    double *kept = Kept[0];
    (void)kept;
#pragma acc enter data copyin(kept [0:SIDE * SIDE])
#pragma acc data copy(device, present)
    {
        device[1][1] = present[1][1] = -1;
        call(R, Q, acc_deviceptr(device));
    }
    printf("%s", Kept[1][1] != 0 ? "Kept came back\n" : "");
#pragma acc update self(kept [0:SIDE * SIDE])
#elif defined _OPENMP
    double(*D)[M] = device;
#pragma omp target data map(tofrom : D [0:N], present) use_device_ptr(D)
    {
        device[1][1] = present[1][1] = -1;
        call(R, Q, D);
    }
    printf("%s", Kept[1][1] != 0 ? "Kept came back\n" : "");
#pragma omp target update from(Kept)
#else
    call(R, Q, device);
#endif
}

static void expect(const char *name, int i, int j, double actual, double expected)
{
    if (actual != expected)
        printf("%s[%d][%d] is %g, not %g\n", name, i, j, actual, expected);
}

int main(void)
{
    /* The rows that are not touched do not exist. */
    double *R[N] = {NULL, rows[3], NULL, rows[1]};
    const double *Q[N] = {NULL, others[1], NULL, others[3]};
    for (int i = 0; i < N; i++)
        for (int j = 0; j < M; j++) {
            rows[i][j] = i;
            others[i][j] = 10 * i + j;
            device[i][j] = 100;
            present[i][j] = 1000;
            Moved[j] = 10000 * j;
        }
    run(R, Q);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < M; j++) {
            const int is_touched = i % 2 == 1 && j > 0;
            const int sum = 4 - i + (is_touched ? 2 * (10 * i + j - 1) + 4300 + 20000 * j : 0);
            expect("R", i, j, rows[4 - i][j], sum);
            expect("Kept", i, j, Kept[i][j], is_touched ? sum : 0);
            expect("D", i, j, device[i][j], is_touched ? 400 : 100);
            expect("P", i, j, present[i][j], is_touched ? 9000 : 1000);
        }
    expect("Moved", 0, 0, Moved[0], Kept[1][1]);
    return 0;
}
