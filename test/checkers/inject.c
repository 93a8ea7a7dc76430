/*
 * inject.c
 *	  A library to preload in a server, which runs a command at a chosen call.
 *
 * The file that FAULT_PLAN names is absent, or has one line:
 *
 *	  CALL PATH_PART EXEMPT_PID N COMMAND
 *
 * Calls of that kind on matching files are counted, over all processes but the
 * exempt one, as the size of the file FAULT_COUNT.  Before the Nth, the shell
 * runs the command.  If its status is not 0, the call fails with that errno.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define REAL(function) ((typeof(&(function))) dlsym(RTLD_NEXT, #function))

static bool
path_contains(int file, const char *part)
{
	char link[64];
	char path[PATH_MAX] = "";

	snprintf(link, sizeof(link), "/proc/self/fd/%d", file);
	return readlink(link, path, sizeof(path) - 1) > 0 &&
		   strstr(path, part) != NULL;
}

static off_t
count_call(void)
{
	const char *path = getenv("FAULT_COUNT");
	int file = path ? open(path, O_WRONLY | O_APPEND) : -1;
	off_t count;

	if (file < 0 || write(file, ".", 1) != 1)
		abort();
	count = lseek(file, 0, SEEK_CUR);
	close(file);
	return count;
}

/* system() would ignore a cancel while it waits. */
static int
run_command(char *command)
{
	char *arguments[] = {"sh", "-c", command, NULL};
	char *environment[] = {"PATH=/usr/bin:/bin", NULL};
	int status = 0;
	pid_t child;

	if (posix_spawn(&child, "/bin/sh", NULL, NULL, arguments, environment))
		abort();
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		;
	return WEXITSTATUS(status);
}

/* Runs the planned command if this is the Nth call.  Returns an errno or 0. */
static int
inject_fault(const char *call, int file)
{
	const char *path = getenv("FAULT_PLAN");
	FILE *plan = path ? fopen(path, "r") : NULL;
	char planned_call[32];
	char part[256];
	char command[2 * PATH_MAX];
	int exempt_pid;
	long call_number;
	int field_count;

	if (plan == NULL)
		return 0;
	/* NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion) */
	field_count = fscanf(plan, "%31s %255s %d %ld %8191[^\n]", planned_call,
						 part, &exempt_pid, &call_number, command);
	fclose(plan);
	if (field_count != 5 || strcmp(call, planned_call) != 0 ||
		exempt_pid == getpid() || !path_contains(file, part) ||
		count_call() != call_number)
		return 0;
	return run_command(command);
}

ssize_t
pread(int fd, void *buf, size_t nbytes, off_t offset)
{
	errno = inject_fault("read", fd);
	return errno != 0 ? -1 : REAL(pread)(fd, buf, nbytes, offset);
}

ssize_t
pwrite(int fd, const void *buf, size_t n, off_t offset)
{
	errno = inject_fault("write", fd);
	return errno != 0 ? -1 : REAL(pwrite)(fd, buf, n, offset);
}

int
posix_fallocate(int fd, off_t offset, off_t len)
{
	int error = inject_fault("allocate", fd);

	return error != 0 ? error : REAL(posix_fallocate)(fd, offset, len);
}
