void ramp(int *out, int n) { out[n - 1] = 0; }

void ramp(float *out, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = 2 * i + 1;
}

int main() { return 0; }
