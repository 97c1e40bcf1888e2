"""The system calls that computing needs. All others fail, through a seccomp filter.

So a confined process can open no socket of any kind, start no program or process, signal nobody
but itself, and change no file's owner, mode or times. That binds root as well.
"""

import ctypes
import errno
import os
from functools import cache

ALLOW, FAIL_WITH = 0x7FFF0000, 0x00050000
BITS_EQUAL, CLONE_THREAD, ACCESS_MODE = 7, 0x10000, 3
ANY = 2**32 - 1
HARMLESS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync
    ftruncate stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise futex set_robust_list rseq membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall setitimer getitimer alarm
    pause nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    poll ppoll select pselect6 epoll_create1 sched_yield sched_getaffinity getcpu getrandom
    getpid gettid getuid geteuid getgid getegid getrlimit getrusage sysinfo uname exit exit_group
"""


class _Condition(ctypes.Structure):
    """argument & mask == value"""

    _fields_ = [
        ("argument", ctypes.c_uint),
        ("comparison", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    ]


@cache
def library() -> ctypes.CDLL:
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    return seccomp


def restrict() -> None:
    seccomp = library()
    context = ctypes.c_void_p(seccomp.seccomp_init(FAIL_WITH | errno.EPERM))

    def rule(name: str, *where: int, action: int = ALLOW) -> None:
        number = seccomp.seccomp_syscall_resolve_name(name.encode())
        condition = ctypes.byref(_Condition(where[0], BITS_EQUAL, *where[1:])) if where else None
        if number >= 0:  # not every processor has every call
            _checked(
                seccomp.seccomp_rule_add_array(context, action, number, bool(where), condition)
            )

    for name in HARMLESS.split():
        rule(name)
    for name, flags in ("open", 1), ("openat", 2):  # Landlock before Linux 6.2 ignores O_TRUNC
        rule(name, flags, os.O_TRUNC, 0)
        rule(name, flags, ACCESS_MODE, os.O_WRONLY)
        rule(name, flags, ACCESS_MODE, os.O_RDWR)
    for command in 0, 1, 2, 3, 4, 1030:  # copy a descriptor, and get or set its flags
        rule("fcntl", 1, ANY, command)
    rule("kill", 0, ANY, os.getpid())
    rule("tgkill", 0, ANY, os.getpid())
    rule("prlimit64", 2, 2**64 - 1, 0)  # reading a limit only
    rule("clone", 0, CLONE_THREAD, CLONE_THREAD)
    rule("clone3", action=FAIL_WITH | errno.ENOSYS)  # the C library then uses `clone`
    rule("ioctl", action=FAIL_WITH | errno.ENOTTY)
    _checked(seccomp.seccomp_load(context))


def _checked(result: int) -> None:
    if result < 0:
        raise OSError(-result, f"seccomp: {os.strerror(-result)}")
