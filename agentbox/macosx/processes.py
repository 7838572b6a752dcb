"""Programs on Mac OS X. Tiger's Python has no `subprocess`."""

import fcntl
import os
import re

from agentbox.dialect import EMPTY, attempt, describe_error, raw, read_end, text
from agentbox.macosx.system import is_tiger
from agentbox.unix import RUN_VARIABLE, UnixLauncher

MYPY = False
if MYPY:
    from typing import Any, Callable

CFM_LOADER = "/System/Library/Frameworks/Carbon.framework/Versions/A/Support/LaunchCFMApp"
MACH_O = ("feedface", "cefaedfe", "feedfacf", "cffaedfe", "cafebabe")


def spawn(argv, cwd, env, outputs):
    # type: (list[bytes], bytes | None, dict[Any, Any], list[int]) -> tuple[int, Callable[[], int]]
    reading, writing = os.pipe()
    fcntl.fcntl(writing, fcntl.F_SETFD, fcntl.FD_CLOEXEC)  # so silence on the pipe means that it started
    pid = os.fork()
    if pid == 0:
        try:
            try:
                become(argv, cwd, env, outputs, writing)
            except Exception:
                os.write(writing, raw("%s: '%s'" % (describe_error(), text(argv[0]))))
        finally:
            os._exit(127)
    os.close(writing)
    complaint = os.read(reading, 4096)
    os.close(reading)

    def reap():
        # type: () -> int
        status = os.waitpid(pid, 0)[1]
        return (os.WIFSIGNALED(status) and -os.WTERMSIG(status)) or os.WEXITSTATUS(status)

    if complaint:
        reap()
        raise RuntimeError(text(complaint))
    return pid, reap


def become(argv, cwd, env, outputs, kept):
    # type: (list[bytes], bytes | None, dict[Any, Any], list[int], int) -> None
    os.setsid()
    for number, descriptor in enumerate([os.open("/dev/null", os.O_RDONLY)] + outputs):
        os.dup2(descriptor, number)
    for descriptor in range(3, 1024):
        if descriptor != kept:
            attempt(os.close, descriptor)
    if cwd:
        os.chdir(cwd)
    try:
        os.execvpe(argv[0], argv, env)
    except OSError:
        raise RuntimeError(re.sub(r"^\[Errno \d+\] |: '.*", "", describe_error()))


def ps(options, columns):
    # type: (str, str) -> dict[str, list[str]]
    """The columns of each process, by its id."""
    names = ["pid"] + columns.split()
    reading, writing = os.pipe()
    try:
        argv = ["ps", options] + [word for name in names for word in ("-o", name + "=")]
        reap = spawn([raw(word) for word in argv], None, dict(os.environ), [writing, writing])[1]
    finally:
        os.close(writing)
    output = text(EMPTY.join(list(iter(lambda: os.read(reading, 1 << 16), EMPTY))))
    os.close(reading)
    if reap():
        raise RuntimeError("ps: " + output)
    rows = [line.split(None, len(names) - 1) for line in output.split("\n")]
    return dict([(row[0], row[1:]) for row in rows if len(row) == len(names) and row[0].isdigit()])


def start_of(path):
    # type: (str) -> str
    source = open(raw(path), "rb")
    try:
        return text(source.read(8), "latin-1")
    finally:
        source.close()


def program_in(bundle):
    # type: (str) -> str
    listing = text(attempt(read_end, raw(bundle + "/Contents/Info.plist"), 1 << 20) or "")
    named = re.search(r"<key>CFBundleExecutable</key>\s*<string>([^<]+)", listing)
    name = (named and named.group(1).replace("&amp;", "&")) or os.path.splitext(os.path.basename(bundle))[0]
    return "%s/Contents/MacOS/%s" % (bundle, name)


class MacLauncher(UnixLauncher):
    interpreters = {".jar": ["java", "-jar"], ".pl": ["perl"], ".py": ["pythonw"], ".sh": ["sh"], ".command": ["sh"]}

    def spawn(self, argv, cwd, env, outputs):
        # type: (list[bytes], bytes | None, dict[bytes, bytes], list[int]) -> tuple[int, Callable[[], int]]
        return spawn(argv, cwd, env, outputs)

    def do_processes(self):
        # type: () -> list[dict[str, Any]]
        """`ps` joins the arguments, so one with a space in it comes back as two."""
        table, names = ps("axww", "ppid pgid state command"), ps("axcww", "command")
        with_environment, found = ps("axeww", "command"), []
        for pid in table:
            parent, group, state, command = table[pid]
            run = re.search(r" %s=(\S+)" % RUN_VARIABLE, with_environment.get(pid, [""])[0])
            if pid in names and not state.startswith("Z"):
                process = {"pid": int(pid), "parent": int(parent), "session": int(group), "name": names[pid][0]}
                found.append(dict(process, argv=command[:5000].split()[:50], run=run and run.group(1)))
        return found

    def command_for(self, argv):
        # type: (list[str]) -> list[str]
        """An application is started itself, and not by `open`, so that it is our child."""
        if os.path.isdir(raw(argv[0] + "/Contents/MacOS")):
            argv = [program_in(argv[0].rstrip("/"))] + argv[1:]
        if not os.path.isabs(argv[0]) or not os.path.exists(raw(argv[0])):
            return argv
        start = attempt(start_of, argv[0]) or ""
        if start == "Joy!peff":
            return [CFM_LOADER] + argv
        is_program = start[:2] == "#!" or "".join(["%02x" % ord(byte) for byte in start[:4]]) in MACH_O
        has_extension = os.path.splitext(argv[0])[1].lower() not in [""] + list(self.interpreters)
        if is_program or (start and not has_extension):
            return UnixLauncher.command_for(self, argv)
        if is_tiger():  # whose `open` cannot wait for the application to end
            return ["open"] + argv
        return ["open", "-W"] + argv
