/* What a DLL must not do, for check_dll.py to find. */
#include <windows.h>

__declspec(dllexport) void spill(void) {
  MessageBeep(0);
  /* vmovaps %ymm0, (%rsp), in bytes that the assembler cannot mend */
  __asm__(".byte 0xC5, 0xFC, 0x29, 0x04, 0x24");
}
