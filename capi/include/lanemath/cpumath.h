/* The 115 exports of ML.NET's CpuMathNative, from every release. libCpuMathNative.so holds exactly
 * these, and liblanemath.so holds them too.
 *
 * None of them checks its arguments, allocates, locks or starts a thread. A count below zero is
 * taken as zero, and an empty array may be null. Arrays need only a float's alignment, and no byte
 * outside them is touched. An elementwise output may be the very same array as an input; no other
 * overlap is allowed. NaN and infinity follow IEEE arithmetic, even against a factor of zero.
 *
 * In the formulas, i < n, r < rows and c < cols, and M[r,c] is mat[r * cols + c]. `dst[k] <- v`
 * adds v to dst[k] if `add` is true, and otherwise overwrites dst[k] without reading it.
 *
 * The end of a name tells what the caller has padded:
 *   U  Nothing: every count is exact.
 *   A  Vectors and matrix rows, with zeros, to a multiple of 4 floats. Counts include the padding,
 *      except those said to round up, which are raised to a multiple of 4 here.
 *   X  The same with 8. The twin of a U function needs no padding.
 * Before that may come S (sparse vector), P (partial sparse vector), R (CSR matrix),
 * C (convolution) or D (convolution at the image's edge).
 *
 * adadelta(k, g) stands for one Adadelta step on element k:
 *   g2[k] = decay * g2[k] + (1 - decay) * g^2
 *   u     = g * sqrt((u2[k] + eps) / (g2[k] + eps))
 *   u2[k] = decay * u2[k] + (1 - decay) * u^2
 *   w[k] += u */
#ifndef LANEMATH_CPUMATH_H
#define LANEMATH_CPUMATH_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Elementwise updates ---- */

/* dst[i] += a */
void AddScalarU(float a, float* dst, int n);

/* dst[i] *= a */
void Scale(float a, float* dst, int n);
void ScaleU(float a, float* dst, int n);
void ScaleA(float a, float* dst, int n);
void ScaleX(float a, float* dst, int n);

/* dst[i] = a * src[i] */
void ScaleSrcU(float a, const float* src, float* dst, int n);

/* dst[i] = a * (dst[i] + b) */
void ScaleAddU(float a, float b, float* dst, int n);

/* dst[i] += src[i] */
void AddU(const float* src, float* dst, int n);
void AddA(const float* src, float* dst, int n);
void AddX(const float* src, float* dst, int n);

/* dst[i] += a * src[i] */
void AddScaleU(float a, const float* src, float* dst, int n);
void AddScaleA(float a, const float* src, float* dst, int n);
void AddScaleX(float a, const float* src, float* dst, int n);

/* dst[i] = a * x[i] + y[i] */
void AddScaleCopyU(float a, const float* x, const float* y, float* dst, int n);

/* dst[i] = x[i] * y[i] */
void MulElementWiseU(const float* x, const float* y, float* dst, int n);

/* ---- Reductions ----
 * Each gives 0 for n = 0, NaN if any term is NaN, and the same bits at any address. */

/* The sum of x[i] */
float Sum(const float* x, int n);
float SumU(const float* x, int n);
float SumA(const float* x, int n);
float SumX(const float* x, int n);

/* The sum of x[i]^2 */
float SumSqU(const float* x, int n);

/* The sum of (x[i] - mean)^2 */
float SumSqDiffU(float mean, const float* x, int n);

/* The sum of |x[i]| */
float SumAbsU(const float* x, int n);

/* The sum of |x[i] - mean| */
float SumAbsDiffU(float mean, const float* x, int n);

/* The largest |x[i]| */
float MaxAbsU(const float* x, int n);

/* The largest |x[i] - mean| */
float MaxAbsDiffU(float mean, const float* x, int n);

/* The sum of x[i] * y[i] */
float DotU(const float* x, const float* y, int n);

/* The sum of (x[i] - y[i])^2: the square of the distance */
float Dist2(const float* x, const float* y, int n);

/* ---- Sparse vectors ----
 * Entry i has the value vals[i] at the index j = idx[i]. Entries apply in order, so an index that
 * repeats counts every time. */

/* dst[j] += vals[i] */
void AddSU(const float* vals, const int* idx, float* dst, int n);

/* dst[j] += a * vals[i] */
void AddScaleSU(float a, const float* vals, const int* idx, float* dst, int n);

/* The sum of dense[j] * vals[i] */
float DotSU(const float* dense, const float* vals, const int* idx, int n);

/* dst[j] = x[j] * y[j] */
void MulElementWiseSU(const float* x, const float* y, const int* idx, float* dst, int n);

/* dst[j] = 0. dst_len is not used. */
void ZeroItemsU(float* dst, int dst_len, const int* idx, int n);

/* dst[j / cols * stride + j % cols] = 0: j counts the elements of a matrix whose rows are padded
 * from cols to stride. dst_len is not used. */
void ZeroMatrixItemsCore(float* dst, int dst_len, int cols, int stride, const int* idx, int n);

/* ---- Optimizer steps on vectors ---- */

/* v[i] += a * src[i]. Then w[i] is v[i] moved towards zero by threshold if |v[i]| > threshold, and
 * otherwise 0, for NaN too. */
void SdcaL1UpdateU(float a, const float* src, float threshold, float* v, float* w, int n);

/* The same for a sparse src: only v[idx[i]] and w[idx[i]] change. */
void SdcaL1UpdateSU(float a, const float* vals, const int* idx, float threshold, float* v, float* w,
                    int n);

/* delta[i] = momentum * delta[i] + a * src[i], then w[i] += delta[i] */
void AddScaleMomA(float a, const float* src, float* w, float momentum, float* delta, int n);
void AddScaleMomX(float a, const float* src, float* w, float momentum, float* delta, int n);

/* adadelta(i, grad[i]). None of these writes to grad. */
void AddScaleGradA(const float* grad, float* w, float* g2, float* u2, float decay, float eps,
                   int n);
void AddScaleGradX(const float* grad, float* w, float* g2, float* u2, float decay, float eps,
                   int n);
void ScaleAdadeltaU(float* w, float* g2, float* u2, float decay, float eps, const float* grad,
                    int n);
void ScaleAdadeltaA(float* w, float* g2, float* u2, float decay, float eps, float* grad, int n);
void ScaleAdadeltaX(float* w, float* g2, float* u2, float decay, float eps, const float* grad,
                    int n);

/* adadelta(i, the sum of grads[k * n + i] over k < count) */
void AddScaleMultiA(int count, const float* grads, float* w, float* g2, float* u2, float decay,
                    float eps, int n);

/* ---- Dense matrices ----
 * A function with neither A nor X in its name is the A function with add = false. */

/* dst[r] <- the sum of M[r,c] * src[c]. rows rounds up to 4, in MatMulX too. */
void MatMulA(bool add, const float* mat, const float* src, float* dst, int rows, int cols);
void MatMulX(bool add, const float* mat, const float* src, float* dst, int rows, int cols);
void MatMul(const float* mat, const float* src, float* dst, int rows, int cols);

/* dst[d] <- the sum of mat[s * dst_len + d] * src[s] over s < src_len, for d < dst_len.
 * src_len rounds up to 4, in MatMulTranX too. */
void MatMulTranA(bool add, const float* mat, const float* src, float* dst, int dst_len,
                 int src_len);
void MatMulTranX(bool add, const float* mat, const float* src, float* dst, int dst_len,
                 int src_len);
void MatMulTran(const float* mat, const float* src, float* dst, int dst_len, int src_len);

/* M[r,c] = (1 - decay) * M[r,c] + a * x[r] * y[c] */
void AddXYTranA(float a, const float* x, const float* y, float* mat, int rows, int cols,
                float decay);
void AddXYTranX(float a, const float* x, const float* y, float* mat, int rows, int cols,
                float decay);

/* With k = r * cols + c: delta[k] = momentum * delta[k] + a * x[r] * y[c], then mat[k] += delta[k]
 */
void AddXYTranMomA(float a, const float* x, const float* y, float* mat, float momentum,
                   float* delta, int rows, int cols);
void AddXYTranMomX(float a, const float* x, const float* y, float* mat, float momentum,
                   float* delta, int rows, int cols);

/* adadelta(r * cols + c, x[r] * y[c]) */
void AddXYTranGradA(const float* x, const float* y, float* w, float* g2, float* u2, float decay,
                    float eps, int rows, int cols);
void AddXYTranGradX(const float* x, const float* y, float* w, float* g2, float* u2, float decay,
                    float eps, int rows, int cols);

/* ---- Dense matrices with a partial sparse vector ----
 * The vector is vals[p] at each position p = pos[k] - origin, for first <= k < end, and zero
 * elsewhere. So vals is indexed by position, and its other elements never count, whatever they
 * hold. rows rounds up in all of these. */

/* dst[r] <- the sum of M[r,p] * vals[p] */
void MatMulPA(bool add, const float* mat, const int* pos, const float* vals, int origin, int first,
              int end, float* dst, int rows, int cols);
void MatMulPX(bool add, const float* mat, const int* pos, const float* vals, int origin, int first,
              int end, float* dst, int rows, int cols);
void MatMulP(const float* mat, const int* pos, const float* vals, int origin, int first, int end,
             float* dst, int rows, int cols);

/* dst[d] <- the sum of mat[p * dst_len + d] * vals[p], for d < dst_len */
void MatMulTranPA(bool add, const float* mat, const int* pos, const float* vals, int origin,
                  int first, int end, float* dst, int dst_len);
void MatMulTranPX(bool add, const float* mat, const int* pos, const float* vals, int origin,
                  int first, int end, float* dst, int dst_len);

/* M[r,p] += a * x[r] * vals[p] */
void AddXYTranPA(float a, const float* x, const int* pos, const float* vals, int origin, int first,
                 int end, float* mat, int rows, int cols);
void AddXYTranPX(float a, const float* x, const int* pos, const float* vals, int origin, int first,
                 int end, float* mat, int rows, int cols);

/* adadelta(r * cols + p, x[r] * vals[p]). The other columns stay as they are, in g2 and u2 too. */
void AddXYTranGradPA(const float* x, const int* pos, const float* vals, int origin, int first,
                     int end, float* w, float* g2, float* u2, float decay, float eps, int rows,
                     int cols);
void AddXYTranGradPX(const float* x, const int* pos, const float* vals, int origin, int first,
                     int end, float* w, float* g2, float* u2, float decay, float eps, int rows,
                     int cols);

/* ---- Max-norm ----
 * Each scales every group of weights that is longer than limit, by the Euclidean norm, down to that
 * length. */

/* The groups are the rows of M. */
void ScaleMaxNormA(float limit, float* mat, int rows, int cols);
void ScaleMaxNormX(float limit, float* mat, int rows, int cols);

/* The groups are the columns of M. */
void ScaleMaxNormTranU(float limit, float* mat, int rows, int cols);

/* The groups are the rows of a CSR matrix. */
void ScaleMaxNormRU(float limit, const int* starts, float* w, int rows);

/* The groups are convolution kernels of `taps` weights. The bias that follows each is left out. */
void ScaleMaxNormCU(float limit, int kernels, int taps, float* w);

/* ---- CSR matrices ----
 * Row r has the entries e from starts[r] up to starts[r + 1], where starts[0] is 0. Entry e holds
 * w[e] in the column j = idx[e]. */

/* dst[r] <- the sum of w[e] * src[j] */
void MatMulRU(bool add, const int* starts, const int* idx, const float* w, const float* src,
              float* dst, int rows);
void MatMulRX(bool add, const int* starts, const int* idx, const float* w, const float* src,
              float* dst, int rows);

/* dst[j] += w[e] * src[r]. Unless `add` is true, the dst_len floats of dst start from zero. */
void MatMulTranRU(bool add, const int* starts, const int* idx, const float* w, const float* src,
                  float* dst, int dst_len, int rows);
void MatMulTranRX(bool add, const int* starts, const int* idx, const float* w, const float* src,
                  float* dst, int dst_len, int rows);

/* w[e] = (1 - decay) * w[e] + a * x[r] * y[j] */
void AddXYTranRU(float a, const float* x, const float* y, const int* starts, const int* idx,
                 float* w, int rows, float decay);
void AddXYTranRX(float a, const float* x, const float* y, const int* starts, const int* idx,
                 float* w, int rows, float decay);

/* adadelta(e, x[r] * y[j]) */
void AddXYTranGradRU(const float* x, const float* y, const int* starts, const int* idx, float* w,
                     float* g2, float* u2, float decay, float eps, int rows);
void AddXYTranGradRX(const float* x, const float* y, const int* starts, const int* idx, float* w,
                     float* g2, float* u2, float decay, float eps, int rows);

/* ---- Convolution ----
 * w is a series of kernels, each K weights and then a bias. `runs` is a series of lists of taps:
 *   {0, K, K offsets}              first, for a window that lies wholly inside the image;
 *   {skip, m, m offsets, m masks}  for the m weights from number `skip` on. A tap whose mask is 0
 *                                  is outside the image and touches nothing; the others have -1.
 * Output r takes its taps from runs + run_at[r], or from the first run in a C function. Its tap t
 * joins the weight k = kernel_at[r] + skip + t to the pixel j = base[r] + offsets[t], and its bias
 * is at b = kernel_at[r] + K. A base or an offset may be negative. */

/* dst[r] <- w[b] + the sum of w[k] * src[j] */
void MatMulCU(bool add, const int* kernel_at, const int* base, const int* runs, const float* w,
              const float* src, float* dst, int rows);
void MatMulCX(bool add, const int* kernel_at, const int* base, const int* runs, const float* w,
              const float* src, float* dst, int rows);
void MatMulDU(bool add, const int* kernel_at, const int* base, const int* run_at, const int* runs,
              const float* w, const float* src, float* dst, int rows);
void MatMulDX(bool add, const int* kernel_at, const int* base, const int* run_at, const int* runs,
              const float* w, const float* src, float* dst, int rows);

/* dst[j] += w[k] * src[r]. Unless `add` is true, the dst_len floats of dst start from zero. */
void MatMulTranCU(bool add, const int* kernel_at, const int* base, const int* runs, const float* w,
                  const float* src, float* dst, int dst_len, int rows);
void MatMulTranCX(bool add, const int* kernel_at, const int* base, const int* runs, const float* w,
                  const float* src, float* dst, int dst_len, int rows);
void MatMulTranDU(bool add, const int* kernel_at, const int* base, const int* run_at,
                  const int* runs, const float* w, const float* src, float* dst, int dst_len,
                  int rows);
void MatMulTranDX(bool add, const int* kernel_at, const int* base, const int* run_at,
                  const int* runs, const float* w, const float* src, float* dst, int dst_len,
                  int rows);

/* w[k] += a * x[r] * y[j], and w[b] += a * x[r] */
void AddXYTranCU(float a, const float* x, const float* y, const int* kernel_at, const int* base,
                 const int* runs, float* w, int rows);
void AddXYTranCX(float a, const float* x, const float* y, const int* kernel_at, const int* base,
                 const int* runs, float* w, int rows);
void AddXYTranDU(float a, const float* x, const float* y, const int* kernel_at, const int* base,
                 const int* run_at, const int* runs, float* w, int rows);
void AddXYTranDX(float a, const float* x, const float* y, const int* kernel_at, const int* base,
                 const int* run_at, const int* runs, float* w, int rows);

/* ---- Pooling and response normalization ----
 * `windows` is a series of {m, m offsets}, with m >= 1 and the full window first. Output r uses the
 * one at windows + window_at[r], or the first if window_at is null, and covers the pixels
 * j = base[r] + offsets[t] of the image x. The Back functions carry the outputs' errors to the
 * image's; unless `add` is true, the dst_len floats of their dst start from zero. */

/* dst[r] <- the mean of x[j] */
void MeanU(bool add, const int* base, const int* window_at, const int* windows, const float* x,
           float* dst, int rows);

/* dst[j] += err[r] / m */
void MeanBackU(bool add, const int* base, const int* window_at, const int* windows,
               const float* err, float* dst, int dst_len, int rows);

/* dst[r] <- the largest x[j], or NaN if one is NaN */
void MaxU(bool add, const int* base, const int* window_at, const int* windows, const float* x,
          float* dst, int rows);

/* dst[j] += err[r] for one j: the window's first NaN if it has any, else its first largest x[j] */
void MaxBackU(bool add, const int* base, const int* window_at, const int* windows, const float* err,
              float* dst, const float* x, int dst_len, int rows);

/* dst[r] <- x[base[r]] / D^beta, where D = shift + s * the sum of x[j]^2, and s is alpha divided by
 * the size of the full window if `full` is true, else by m */
void RespNormU(bool add, float alpha, float beta, bool full, float shift, const int* base,
               const int* window_at, const int* windows, const float* x, float* dst, int rows);

/* dst[base[r]] += err[r] / D^beta, and
 * dst[j] -= 2 * s * beta * err[r] * x[base[r]] * x[j] / D^(beta + 1) */
void RespNormBackU(bool add, float alpha, float beta, bool full, float shift, const int* base,
                   const int* window_at, const int* windows, const float* err, float* dst,
                   const float* x, int dst_len, int rows);

/* ---- Activations ----
 * Each sets dst[i] to a function of x = src[i]. n rounds up in the A functions. */

/* 1 / (1 + e^-x). The padding gets 0, not 0.5. */
void ApplySigmoidA(const float* src, float* dst, int n);

/* tanh(x) */
void ApplyTanhA(const float* src, float* dst, int n);

/* x > 0 ? x : 0, so NaN gives 0, as it does in the next two */
void ApplyRectifiedLinearA(const float* src, float* dst, int n);

/* x > 0 ? min(x, 1) : 0 */
void ApplyBoundedRectifiedLinearA(const float* src, float* dst, int n);

/* x > 0 ? sqrt(x) : 0 */
void ApplySqrtA(const float* src, float* dst, int n);

/* x^2 */
void ApplySquareA(const float* src, float* dst, int n);

/* |x| */
void ApplyAbsA(const float* src, float* dst, int n);

/* ln(1 + e^x), which does not overflow for large x */
void ApplySoftRectifiedLinearU(const float* src, float* dst, int n);

/* e^x / the sum of e^src[k] over k < n, which does not overflow for large x */
void ApplySoftMaxU(const float* src, float* dst, int n);

/* ---- Derivatives of the activations ----
 * Each replaces the gradient g = g[i], given the layer's input x = in[i] or its output y = out[i].
 * Where a condition selects 0, the result is 0 even if g was NaN. */

/* g * y * (1 - y) */
void ApplySigmoidDerivativeA(const float* out, float* g, int n);

/* g * (1 - y^2) */
void ApplyTanhDerivativeA(const float* out, float* g, int n);

/* y > 0 ? g : 0 */
void ApplyRectifiedLinearDerivativeA(const float* out, float* g, int n);

/* 0 < y < 1 ? g : 0 */
void ApplyBoundedRectifiedLinearDerivativeA(const float* out, float* g, int n);

/* y > 0 ? g / (2 * max(y, 1e-10)) : 0 */
void ApplySqrtDerivativeA(const float* out, float* g, int n);

/* g * (1 - e^-y). `in` is not used. */
void ApplySoftRectifiedLinearDerivativeU(const float* in, const float* out, float* g, int n);

/* 2 * x * g. With `drop`, 0 unless y > 0; without it, out may be null. */
void ApplySquareDerivativeA(const float* in, const float* out, float* g, int n, bool drop);

/* g, negated if x has its sign bit set. With `drop`, 0 unless y > 0; without it, 0 where x is zero,
 * and out may be null. */
void ApplyAbsDerivativeA(const float* in, const float* out, float* g, int n, bool drop);

/* ---- Field-aware factorization machine ----
 * An example has n entries; entry i has the value x = value[i], the feature j = feature[i] and the
 * field f = field[i]. For each field h < fields, these are vectors of dim floats, a multiple of 4:
 *   V[j,h] at latent + (j * fields + h) * dim, and G[j,h] at the same place in latent_g2;
 *   Q[f,h] at sums + (f * fields + h) * dim. */

/* The forward pass, which writes only sums and response:
 *   Q[f,h]    = the sum of x * V[j,h] over the entries of field f
 *   *response = the sum of x * linear[j] over the entries
 *             + the sum of x * x' * dot(V[j,f'], V[j',f]) over the pairs of different entries */
void CalculateIntermediateVariablesNative(int fields, int dim, int n, int* field, int* feature,
                                          float* value, float* linear, float* latent, float* sums,
                                          float* response);

/* An Adagrad step, from the forward pass's sums and the loss's slope at its response. It writes
 * only the last four arrays. For one entry after another:
 *   g = weight * (l2_linear * linear[j] + slope * x)
 *   linear_g2[j] += g^2, then linear[j] -= rate * g / sqrt(linear_g2[j])
 * and for each h, elementwise, with q = Q[h,f], less x * V[j,h] if h = f:
 *   g = weight * (l2_latent * V[j,h] + slope * x * q)
 *   G[j,h] += g^2, then V[j,h] -= rate * g / sqrt(G[j,h]) */
void CalculateGradientAndUpdateNative(float l2_linear, float l2_latent, float rate, int fields,
                                      int dim, float weight, int n, int* field, int* feature,
                                      float* value, float* sums, float slope, float* linear,
                                      float* latent, float* linear_g2, float* latent_g2);

/* ---- The processor ---- */

/* 1 if the processor and the operating system support AVX, else 0. An int, because .NET reads all
 * 32 bits of the result. */
int ChkAvx(void);

#ifdef __cplusplus
}
#endif

#endif
