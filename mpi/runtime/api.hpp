#pragma once

// The only place that includes MPI's headers and knows which calls this library has. A call that it lacks is nullptr.

#include "config.h"

#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <mpi.h>

#if defined(HAVE_MPI_PERSISTENT_COLLECTIVES)
#define FABMARK_PERSISTENT(name) MPI_##name##_init
#elif defined(HAVE_MPIX_PERSISTENT_COLLECTIVES)
#include <mpi-ext.h>
#define FABMARK_PERSISTENT(name) MPIX_##name##_init
#else
#define FABMARK_PERSISTENT(name) nullptr
#endif

#ifdef HAVE_MPI_LARGE_COUNTS
#define FABMARK_LARGE(name) MPI_##name##_c
#else
#define FABMARK_LARGE(name) nullptr
#endif
