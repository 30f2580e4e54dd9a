/* tinyprof: nested timers and instrumented arenas, driven by an inputs file. */
#ifndef TINYPROF_H
#define TINYPROF_H

#include "tinyprof/arena.h"
#include "tinyprof/hooks.h"
#include "tinyprof/params.h"
#include "tinyprof/run.h"
#include "tinyprof/status.h"
#include "tinyprof/timer.h"

#endif
