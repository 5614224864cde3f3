#include "backends/driver/failures.h"

#include <errno.h>
#include <grp.h>
#include <stdio.h>
#include <sys/stat.h>

#include "record/fields.h"
#include "record/loss.h"

// clang-format off
#define ERRORS(X) \
  X(EPERM) X(ENOENT) X(ESRCH) X(EINTR) X(EIO) X(ENXIO) X(E2BIG) X(EBADF) X(EAGAIN) X(ENOMEM) \
  X(EACCES) X(EFAULT) X(EBUSY) X(EEXIST) X(ENODEV) X(EINVAL) X(ENFILE) X(EMFILE) X(ENOTTY) \
  X(ENOSPC) X(ERANGE) X(EDEADLK) X(ENOSYS) X(ETIME) X(EOPNOTSUPP) X(EADDRINUSE) X(ETIMEDOUT) \
  X(EALREADY) X(ECANCELED) X(EHWPOISON)
// clang-format on

static gs_field ERRNO = {.attribute = "gpu.driver.errno", .type = GS_STRING};

static gs_name errno_name(int error) {
#define NAME_OF(code) \
  if (error == code) return GS_NAME(#code);
  ERRORS(NAME_OF)
  char text[24];
  snprintf(text, sizeof text, "errno %d", error);
  return gs_intern(text);
}

void gs_put_errno(gs_record *record, int error, bool expected) {
  gs_name name = errno_name(error);
  gs_put(record, &ERRNO, name);
  if (!expected) record->error = name;
}

void gs_advise_on_access(const char *path, int error) {
  static atomic_flag said = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&said)) return;
  if (error == EPERM) {
    gs_notice(
        "no permission to open %s: start the container or service with this device allowed "
        "(docker run --device %s)",
        path, path);
    return;
  }
  struct stat node;
  struct group entry, *group = NULL;
  char buffer[4096], number[16];
  const char *name = "render";
  if (stat(path, &node) == 0) {
    getgrgid_r(node.st_gid, &entry, buffer, sizeof buffer, &group);
    snprintf(number, sizeof number, "%u", node.st_gid);
    name = group ? group->gr_name : number;
    if (node.st_gid == 0 || (node.st_mode & 060) != 060) {
      gs_notice(
          "no permission to open %s: give it to a group of this user's, with mode 0660 "
          "(sudo chgrp GROUP %s; sudo chmod 0660 %s)",
          path, path, path);
      return;
    }
  }
  gs_notice(
      "no permission to open %s: join its group and log in again (sudo usermod -aG %s "
      "$USER), or give a container that group (docker run --group-add)",
      path, name);
}
