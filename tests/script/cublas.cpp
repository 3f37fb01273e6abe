// Stands in for the part of cuBLAS that scripts use.
#include "cublas.hpp"

std::function<int(void*, std::function<void()>)> octad::test::queue_for_cublas;
std::atomic<int> octad::test::cublas_handles = 0;

struct CublasHandle {
  void* stream = nullptr;
};

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter)
extern "C" {

int cublasCreate_v2(CublasHandle** handle) {
  if (!octad::test::queue_for_cublas) return 1;
  ++octad::test::cublas_handles;
  *handle = new CublasHandle;
  return 0;
}

int cublasDestroy_v2(CublasHandle* handle) {
  delete handle;
  return 0;
}

int cublasSetStream_v2(CublasHandle* handle, void* stream) {
  handle->stream = stream;
  return 0;
}

int cublasDgemm_v2(CublasHandle* handle, int transposes_a, int transposes_b, int m, int n, int k, const double* alpha,
                   const double* a, int lda, const double* b, int ldb, const double* beta, double* c, int ldc) {
  if (transposes_a != 0 || transposes_b != 0 || lda < m || ldb < k || ldc < m) return 7;
  return octad::test::queue_for_cublas(handle->stream, [=, times = *alpha, kept = *beta] {
    for (int place = 0; place < m * n; ++place) {
      double sum = 0;
      for (int i = 0; i < k; ++i) sum += a[place % m + i * lda] * b[i + place / m * ldb];
      double& element = c[place % m + place / m * ldc];
      element = times * sum + kept * element;
    }
  });
}
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
