/* A program that loads the DLLs by hand. It also shows that every header can follow windows.h. */
/* clang-format off */
#include <windows.h>
#include <tlhelp32.h>
/* clang-format on */

#include <lanemath/aitisa.h>
#include <lanemath/cpumath.h>
#include <lanemath/lanemath.h>
#include <lanemath/sru_classic.h>
#include <lanemath/vecopt.h>
#include <stdio.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define FIND(library, name) ((__typeof__(&(name)))(void (*)(void))GetProcAddress(library, #name))

enum { kSkipped = 77, kSide = 512 };

static void fail(const char* condition, int line) {
  printf("line %d: %s\n", line, condition);
  exit(EXIT_FAILURE);
}

static HMODULE load(const char* name) {
  HMODULE library = LoadLibraryA(name);
  CHECK(library != NULL);
  return library;
}

static int thread_count(void) {
  HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
  THREADENTRY32 thread = {.dwSize = sizeof thread};
  int count = 0;
  for (BOOL more = Thread32First(snapshot, &thread); more; more = Thread32Next(snapshot, &thread)) {
    count += thread.th32OwnerProcessID == GetCurrentProcessId();
  }
  CloseHandle(snapshot);
  return count;
}

/* Large enough for threads. */
static void multiply(HMODULE library) {
  static float ones[kSide * kSide];
  static float product[kSide * kSide];
  for (int i = 0; i < kSide * kSide; ++i) {
    ones[i] = 1;
    product[i] = 0;
  }
  const int64_t shape[] = {kSide, kSide};
  const lanemath_tensor a = {ones, LANEMATH_FLOAT32, 2, shape, NULL};
  const lanemath_tensor out = {product, LANEMATH_FLOAT32, 2, shape, NULL};
  CHECK(FIND(library, lanemath_dot)(&a, &a, &out) == LANEMATH_OK);
  for (int i = 0; i < kSide * kSide; ++i) {
    CHECK(product[i] == kSide);
  }
}

/* Leaves an error behind in the storage of a thread that goes on after FreeLibrary. */
static DWORD WINAPI fail_and_unload(void* unused) {
  (void)unused;
  HMODULE library = load("lanemath.dll");
  CHECK(FIND(library, lanemath_set_num_threads)(-1) == LANEMATH_INVALID_ARGUMENT);
  CHECK(strstr(FIND(library, lanemath_last_error)(), "-1") != NULL);
  CHECK(FreeLibrary(library));
  return 0;
}

static void on_a_thread(LPTHREAD_START_ROUTINE run) {
  HANDLE thread = CreateThread(NULL, 0, run, NULL, 0, NULL);
  CHECK(thread != NULL && WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0);
  CloseHandle(thread);
}

static void loading_starts_no_thread(void) {
  const int before = thread_count();
  HMODULE library = load("lanemath.dll");
  CHECK(FIND(library, lanemath_isa)()[0] != '\0');
  CHECK(thread_count() == before);
}

static void unloading_is_safe(void) {
  CHECK(_putenv("LANEMATH_THREAD_POLICY=fixed") == 0); /* for calls so far apart */
  const int before = thread_count();
  on_a_thread(fail_and_unload);
  for (int round = 0; round < 10; ++round) {
    HMODULE library = load("lanemath.dll");
    CHECK(FIND(library, lanemath_set_num_threads)(3) == LANEMATH_OK);
    multiply(library);
    CHECK(FreeLibrary(library));
    Sleep(20); /* for idle threads to run into whatever is gone */
    on_a_thread(fail_and_unload);
  }
  /* Threads were used, did not pile up, and end when they are idle. */
  CHECK(thread_count() >= before + 3 && thread_count() <= before + 4);
  for (int wait = 0; wait < 100 && thread_count() > before; ++wait) {
    Sleep(100);
  }
  CHECK(thread_count() == before);
  multiply(load("lanemath.dll"));
}

static void the_affinity_mask_limits_the_threads(void) {
  DWORD_PTR mask = 0;
  DWORD_PTR all = 0;
  CHECK(GetProcessAffinityMask(GetCurrentProcess(), &mask, &all));
  const DWORD_PTR first = mask & (~mask + 1);
  if (first == mask) {
    puts("skipped: there is only one CPU");
    exit(kSkipped);
  }
  CHECK(SetProcessAffinityMask(GetCurrentProcess(), first));
  HMODULE library = load("lanemath.dll");
  CHECK(FIND(library, lanemath_get_num_threads)() == 1);
  multiply(library);
}

/* Python and .NET set variables in this way, which msvcrt.dll's getenv does not see. */
static void settings_of_the_host_count(void) {
  CHECK(SetEnvironmentVariableA("LANEMATH_ISA", "baseline"));
  CHECK(SetEnvironmentVariableA("OMP_NUM_THREADS", "1"));
  HMODULE library = load("lanemath.dll");
  CHECK(strcmp(FIND(library, lanemath_isa)(), "baseline") == 0);
  CHECK(FIND(library, lanemath_get_num_threads)() == 1);
}

static void cpumath_stands_alone(void) {
  const float x[] = {1, 2, 3};
  for (int round = 0; round < 2; ++round) {
    HMODULE library = load("CpuMathNative.dll");
    CHECK(FIND(library, DotU)(x, x, 3) == 14);
    CHECK(FreeLibrary(library) && GetModuleHandleA("CpuMathNative.dll") == NULL);
  }
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } tests[] = {{"inert", loading_starts_no_thread},
               {"unload", unloading_is_safe},
               {"affinity", the_affinity_mask_limits_the_threads},
               {"settings", settings_of_the_host_count},
               {"cpumath", cpumath_stands_alone}};
  for (size_t i = 0; argc == 2 && i < sizeof tests / sizeof *tests; ++i) {
    if (strcmp(argv[1], tests[i].name) == 0) {
      tests[i].run();
      return EXIT_SUCCESS;
    }
  }
  return EXIT_FAILURE;
}
