# MPI, and which parts of MPI-4 it has. Only linking tells: Open MPI 5 has most of them and reports MPI 3.1.

# FABMARK_MPI_FEATURE(description, variable, define, function, [extra header])
AC_DEFUN([FABMARK_MPI_FEATURE], [
  AC_MSG_CHECKING([for $1])
  $2=no
  AS_IF([test "$enable_mpi4" != no], [
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>
                                      $5]], [[auto* volatile call = &$4; return call == nullptr;]])],
      [$2=yes
       AC_DEFINE([$3], [1], [Define if the MPI library has $1.])])])
  AC_MSG_RESULT([$$2])
])

AC_DEFUN([FABMARK_MPI], [
  AC_ARG_ENABLE([mpi4], [AS_HELP_STRING([--enable-mpi4], [insist on MPI-4; by default each part is used if it is there])])
  AC_ARG_VAR([MPIEXEC], [the launcher that make check uses (default: the one beside CXX)])

  AC_MSG_CHECKING([whether $CXX links an MPI 3 program])
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[MPI_Request request; return MPI_Ibarrier(MPI_COMM_WORLD, &request);]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([No MPI library was found. Install one (libopenmpi-dev or libmpich-dev), and name its wrapper with CXX=mpicxx.])])

  FABMARK_MPI_FEATURE([persistent collectives], [fabmark_persistent], [HAVE_MPI_PERSISTENT_COLLECTIVES], [MPI_Allreduce_init])
  AS_IF([test "$fabmark_persistent" = no],
    [FABMARK_MPI_FEATURE([persistent collectives as an extension], [fabmark_persistent],
                         [HAVE_MPIX_PERSISTENT_COLLECTIVES], [MPIX_Allreduce_init], [#include <mpi-ext.h>])])
  FABMARK_MPI_FEATURE([partitioned messages], [fabmark_partitioned], [HAVE_MPI_PARTITIONED], [MPI_Psend_init])
  FABMARK_MPI_FEATURE([sessions], [fabmark_sessions], [HAVE_MPI_SESSIONS], [MPI_Session_init])
  FABMARK_MPI_FEATURE([large counts], [fabmark_large_counts], [HAVE_MPI_LARGE_COUNTS], [MPI_Allreduce_init_c])
  AS_IF([test "$enable_mpi4" = yes && test "$fabmark_sessions" = no],
    [AC_MSG_ERROR([--enable-mpi4 was given, but this MPI library lacks MPI-4. Use MPICH 4 or Open MPI 5, or leave the flag out.])])

  AS_IF([test -z "$MPIEXEC"], [
    for fabmark_word in $CXX; do
      AS_CASE([$fabmark_word], [*mpicxx*|*mpic++*], [MPIEXEC=`echo "$fabmark_word" | sed 's/\(.*\)mpic[[x+]][[x+]]/\1mpiexec/'`])
    done
    : "${MPIEXEC:=mpiexec}"])
])
