void channel_host(const unsigned char *rgb, unsigned char *out, int pixels, int k)
{
    for (int i = 0; i < pixels; i++)
        out[i] = rgb[3 * i + k];
}

void grayscale_host(const unsigned char *rgb, unsigned char *gray, int pixels)
{
    for (int i = 0; i < pixels; i++)
        gray[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) / 256;
}
