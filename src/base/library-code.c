#include "base/library-code.h"

#include <string.h>

static gboolean has_any(const char *path, const char *const *parts) {
  for (; *parts != NULL; parts++)
    if (strstr(path, *parts) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean starts_with_any(const char *path, const char *const *prefixes) {
  for (; *prefixes != NULL; prefixes++)
    if (g_str_has_prefix(path, *prefixes))
      return TRUE;
  return FALSE;
}

/* What follows the folder of installed packages, or else that of the standard library. NULL if neither. */
static const char *in_python_library(const char *path) {
  for (const char *const *folder = (const char *const[]){"/site-packages/", "/dist-packages/", NULL};
       *folder != NULL; folder++) {
    const char *found = g_strrstr(path, *folder);
    if (found != NULL)
      return found + strlen(*folder);
  }
  const char *version = strstr(path, "/lib/python3") ?: strstr(path, "/lib64/python3");
  if (version == NULL)
    return NULL;
  version = strstr(version, "python3") + strlen("python3");
  version += strspn(version, ".0123456789tzip");
  return *version == '/' ? version + 1 : NULL;
}

gboolean wpl_path_is_toolchain(const char *path) {
  static const char *const parts[] = {
      "/usr/local/include/",  "/usr/local/cuda",
      "/usr/include/",        "/usr/lib/gcc",
      "/usr/lib/llvm",        "/usr/lib/cuda",
      "/usr/lib/nvidia",      "-linux/include/",
      "/include/c++/",        "/include/cccl/",
      "/include/crt/",        "/include/cub/",
      "/include/cuda/std/",   "/include/cuda/__",
      "/include/thrust/",     "/include/RAJA/",
      "/desul/atomics/",      "/Kokkos_",
      "/triton/language/",    "/numba/cuda/",
      "/cupy/_core/include/", "/torch/_inductor/runtime/",
      "/torch/include/",      "/tmpxft_",
      "/bin/../include/",     NULL,
  };
  return has_any(path, parts) || g_str_has_suffix(path, ".cudafe1.stub.c");
}

/* TorchInductor writes CACHE/ab/cab….py, where the name is a digest. */
static gboolean is_in_inductor_cache(const char *path) {
  const char *name = strrchr(path, '/');
  return name != NULL && name - path >= 3 && name[-3] == '/' && name[1] == 'c' &&
         strspn(name + 1, "abcdefghijklmnopqrstuvwxyz234567") == 52 && strncmp(name - 2, name + 2, 2) == 0;
}

static gboolean is_among(const char *path, const char *names) {
  g_autofree char *word = g_strdup_printf(" %.*s ", (int)strcspn(path, "/."), path);
  return strstr(names, word) != NULL;
}

WplModuleSort wpl_module_sort_by_name(const char *path) {
  /* Python's own modules here are those that PyTorch imports. A file of the user's with such a name would
   * hide it. */
  static const char hosts[] =
      " _collections_abc _weakrefset abc argparse ast asyncio base64 bisect codecs collections concurrent "
      "contextlib copy"
      " copyreg ctypes dataclasses datetime dis encodings enum fnmatch functools genericpath gzip hashlib "
      "heapq hmac"
      " importlib inspect json linecache logging multiprocessing numbers operator os pathlib pickle posixpath"
      " queue random re runpy selectors shutil signal socket string subprocess tempfile textwrap threading "
      "tokenize"
      " traceback types typing unittest uuid warnings weakref zipfile"
      " torch torchvision torchaudio triton typing_extensions tqdm accelerate deepspeed lightning "
      "pytorch_lightning"
      " lightning_fabric ray hydra click typer fire absl _pytest pluggy IPython ipykernel tornado traitlets "
      "uvloop"
      " uvicorn starlette fastapi anyio ";
  static const char libraries[] =
      " numpy scipy pandas sklearn sympy PIL cv2 einops transformers tokenizers safetensors huggingface_hub "
      "diffusers"
      " peft trl timm vllm sglang tensorrt_llm flash_attn flashinfer xformers transformer_engine apex "
      "bitsandbytes"
      " torchao torchrec torchmetrics torch_geometric fbgemm_gpu cupy numba wandb tensorboard ";
  const char *in_bin = *path == '/' ? g_strrstr(path, "/bin/") : NULL;
  if (in_bin != NULL && strpbrk(in_bin + strlen("/bin/"), "/.") == NULL)
    return WPL_MODULE_HOST; /* a package's command */
  if (*path == '/' || !g_str_has_suffix(path, ".py"))
    return g_str_has_prefix(path, "torch/") ? WPL_MODULE_HOST : WPL_MODULE_UNKNOWN;
  return is_among(path, hosts)       ? WPL_MODULE_HOST
         : is_among(path, libraries) ? WPL_MODULE_LIBRARY
                                     : WPL_MODULE_UNKNOWN;
}

gboolean wpl_path_is_library(const char *path) {
  static const char *const parts[] = {
      "/usr/lib/",
      "/usr/lib64/",
      "/torchinductor_",
      "/.triton/",
      "/.cupy/",
      "/.cache/torch/",
      "/.cache/huggingface/modules/",
      "/.cache/vllm/",
      "/_deps/",
      NULL,
  };
  /* Code with no file, such as "<frozen importlib._bootstrap>", unless the user typed it. */
  if (*path == '<')
    return !starts_with_any(path, (const char *const[]){"<stdin", "<python-input", "<ipython-input", NULL});
  return wpl_path_is_toolchain(path) || has_any(path, parts) || in_python_library(path) != NULL ||
         is_in_inductor_cache(path);
}

static gboolean is_in_conda_environment(const char *path) {
  const char *lib = g_strrstr(path, "/lib/");
  g_autofree char *marker = lib != NULL ? g_strdup_printf("%.*s/conda-meta", (int)(lib - path), path) : NULL;
  return marker != NULL && g_file_test(marker, G_FILE_TEST_IS_DIR);
}

gboolean wpl_module_is_library(const char *path) {
  static const char *const folders[] = {"/bin/", "/usr/bin/", "/usr/sbin/",      "/usr/libexec/",
                                        "/lib/", "/lib64/",   "/usr/local/lib/", "/opt/nvidia/",
                                        "[",     NULL};
  /* These are also unpacked in any folder. */
  static const char *const names[] = {
      "libcuda.",    "libcudart.",  "libcupti.",  "libcublas",  "libcudnn",   "libcufft",     "libcurand.",
      "libcusolver", "libcusparse", "libnccl.",   "libnvinfer", "libnvidia-", "libnvrtc",     "libnvJitLink.",
      "libtorch",    "libc10",      "libpython3", "python3",    "libmpi.",    "libwarpline-", NULL,
  };
  const char *slash = strrchr(path, '/');
  return wpl_path_is_library(path) || starts_with_any(path, folders) ||
         starts_with_any(slash != NULL ? slash + 1 : path, names) || is_in_conda_environment(path);
}

char *wpl_path_python_package(const char *path) {
  const char *inside =
      g_str_has_prefix(path, "<frozen ") ? path + strlen("<frozen ") : in_python_library(path);
  return inside != NULL ? g_strndup(inside, strcspn(inside, "/.>")) : NULL;
}
