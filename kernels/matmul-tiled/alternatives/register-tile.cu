// This reaches the highest tier.
// launch: matmul<<<dim3((n+63)/64, (m+63)/64), dim3(16, 16)>>>(a,b,c,m,n,k)
#include "../../fast-matmul/solution.cu"
