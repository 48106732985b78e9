/* Functions with the bits that a GPU's maths library gives, for cuRAND's normal numbers. */
#pragma once

/* __sincosf for an angle from 0 to 2 pi, and sincospi for 0 to 2. */
void gpu_sincosf(float angle, float *sine, float *cosine);
void gpu_sincospi(double x, double *sine, double *cosine);

/* For a positive number that is not subnormal. */
float gpu_logf(float x);
double gpu_log(double x);

float gpu_expf(float x);
double gpu_exp(double x);
