/* What the other headers need to declare an exported variable. */
#ifndef LANEMATH_LINKAGE_H
#define LANEMATH_LINKAGE_H

/* On Windows a program reaches a DLL's variables through its table of imports. */
#if defined(_WIN32) && !defined(lanemath_EXPORTS) && !defined(LANEMATH_STATIC)
#define LANEMATH_VARIABLE extern __declspec(dllimport)
#else
#define LANEMATH_VARIABLE extern
#endif

#endif
