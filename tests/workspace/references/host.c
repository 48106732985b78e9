typedef struct {
    float *out;
    int n;
} View;

static void ramp_of(View view, float gain)
{
    for (int i = 0; i < view.n; i++)
        view.out[i] = gain * i + 1;
}

void fill_host(float *out)
{
    out[0] = 99;
}
