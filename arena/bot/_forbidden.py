"""The sandbox's rules as an author meets them, and which calls in a source break them.

Both the report of a crash and the warnings of `arena check --no-sandbox` go by this.
"""

import ast
import posixpath
import re
from typing import NamedTuple


class Rule(NamedTuple):
    deed: str  # what a bot may not do
    advice: str


WRITING = Rule("write a file", "Keep the data in memory, or print it, which goes to the bot's log")
LOGGING = Rule("write a file", "Leave out the log file: logging then goes to the bot's own log")
TEMPORARY = Rule("write a file", "In place of a temporary one, use io.BytesIO or io.StringIO")
DATABASE = Rule(
    "write a file",
    'To change a database, copy it into sqlite3.connect(":memory:") with its backup method',
)
FOLDERS = Rule("write a file or make a folder", "Keep the data in memory")
READING = Rule(
    "read outside its own folder",
    "Put the file beside the bot, submit the folder, and open the file by a relative path",
)
PROCESSES = Rule("start a process", "Do the work in the bot itself, as with a plain loop or map")
THREADS = Rule("start a thread", "Call the function directly")
NETWORK = Rule("use the network", "Submit a folder that holds all the data that the bot needs")


def _each(rule: Rule, module: str, names: str) -> dict[str, Rule]:
    return {f"{module}.{name}": rule for name in names.split()}


# With no module, a name is that of a method, or of any module's function.
_CALLS = {
    **_each(PROCESSES, "os", "system popen fork forkpty posix_spawn posix_spawnp startfile"),
    **_each(PROCESSES, "os", "execl execlp execv execve execvp spawnl spawnlp spawnv spawnvp"),
    **_each(PROCESSES, "subprocess", "run call check_call check_output Popen"),
    **_each(PROCESSES, "subprocess", "getoutput getstatusoutput"),
    **_each(PROCESSES, "multiprocessing", "Pool Process Manager Queue Lock Value Array pool.Pool"),
    **_each(PROCESSES, "asyncio", "create_subprocess_exec create_subprocess_shell"),
    **_each(PROCESSES, "", "ProcessPoolExecutor"),
    **_each(THREADS, "threading", "Thread Timer"),
    **_each(THREADS, "multiprocessing", "pool.ThreadPool dummy.Pool dummy.Process"),
    **_each(THREADS, "", "ThreadPoolExecutor start_new_thread to_thread dump_traceback_later"),
    **_each(NETWORK, "socket", "socket create_connection create_server getaddrinfo gethostbyname"),
    **_each(NETWORK, "asyncio", "open_connection start_server"),
    **_each(NETWORK, "requests", "get post put request"),
    **_each(NETWORK, "", "urlopen urlretrieve HTTPConnection HTTPSConnection HTTPServer"),
    **_each(NETWORK, "", "SMTP SMTP_SSL FTP ServerProxy TCPServer"),
    **_each(TEMPORARY, "tempfile", "TemporaryFile NamedTemporaryFile TemporaryDirectory"),
    **_each(TEMPORARY, "tempfile", "mkstemp mkdtemp"),
    **_each(LOGGING, "", "FileHandler RotatingFileHandler TimedRotatingFileHandler"),
    **_each(LOGGING, "", "WatchedFileHandler"),
    **_each(FOLDERS, "", "mkdir makedirs"),
    **_each(WRITING, "os", "remove rename replace link symlink chmod utime truncate mkfifo"),
    **_each(WRITING, "shutil", "copy copy2 copyfile copytree move rmtree"),
    **_each(WRITING, "shutil", "make_archive unpack_archive"),
    **_each(WRITING, "numpy", "save savez savez_compressed savetxt"),
    **_each(WRITING, "", "write_text write_bytes touch unlink rmdir extractall tofile"),
    "torch.save": WRITING,
    "joblib.dump": WRITING,
}
_OPENERS = {"open", "FileIO", "ZipFile", "GzipFile", "BZ2File", "LZMAFile"}
_READERS = {*_OPENERS, "load", "loadtxt", "genfromtxt", "fromfile", "connect", "listdir", "scandir"}
_PATH_READERS = {"open", "read_text", "read_bytes", "iterdir"}
_WRITING_MODE = re.compile(r"(?=.*[wxa+])[rwxabt+]+([:|]\w*)?|.*\bO_(WRONLY|RDWR|CREAT)\b.*")
_WRITING_SQL = re.compile(
    r"\s*(insert|update|delete|replace|drop|alter|create(?!.*if not exists))\b", re.I | re.S
)
_ELSEWHERE = re.compile(r"/|~/|\.\.(/|$)|[A-Za-z]:/")
_DEVICES = re.compile(r"/dev/(null|u?random|stdout|stderr)")


class Source:
    """One parsed file, of a bot whose working directory is `folder` within its own."""

    def __init__(self, tree: ast.Module, folder: str) -> None:
        self._folder = folder
        self._imported: dict[str, str] = {}
        self._assigned: dict[str, ast.expr] = {}
        self._defined: set[str] = set()
        calls = []
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    top = alias.name.partition(".")[0]
                    self._imported[alias.asname or top] = alias.name if alias.asname else top
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    self._imported[alias.asname or alias.name] = f"{node.module}.{alias.name}"
            elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                self._assigned[node.targets[0].id] = node.value
            elif isinstance(node, ast.FunctionDef):
                self._defined.add(node.name)
            elif isinstance(node, ast.Call):
                calls.append(node)
        databases = [
            self._text(call.args[0])
            for call in calls
            if call.args and self._name(call.func) == "sqlite3.connect"
        ]
        in_memory = any("memory" in database for database in databases) or any(
            re.match(r"\s*create\s+temp", self._text(call.args[0]), re.I)
            for call in calls
            if call.args
        )
        self._has_only_database_files = bool(databases) and not in_memory

    def rule_broken_by(self, node: ast.Call | ast.ClassDef) -> Rule | None:
        if isinstance(node, ast.ClassDef):
            rules = (_CALLS.get(self._name(base)) for base in node.bases)
            return next((rule for rule in rules if rule in (THREADS, PROCESSES)), None)
        name = self._name(node.func)
        last = name.rpartition(".")[2]
        if last in self._defined and name in (last, f".{last}"):  # the bot's own namesake
            return None
        first = node.args[0] if node.args else None
        if name == "logging.basicConfig":
            file = _argument(node, "filename")
            return LOGGING if file and self._is_file(file) else None
        if last == "open" and name.startswith(("shelve.", "dbm.")):
            flag = self._text(_argument(node, "flag", 1)) or ("c" if "shelve" in name else "r")
            return None if flag.startswith("r") else WRITING
        if last in ("execute", "executemany", "executescript") and self._has_only_database_files:
            return DATABASE if _WRITING_SQL.match(self._text(first)) else None
        rule = _CALLS.get(name) or (_CALLS.get(f".{last}") if "." in name else None)
        # A path's method has the path before it, and the mode first.
        path = first
        is_method = last in _PATH_READERS and name.startswith(".")
        if is_method and isinstance(node.func, ast.Attribute):
            path = node.func.value
        mode = _argument(node, "mode", 0 if is_method else 1) if last in _OPENERS else None
        if mode and _WRITING_MODE.fullmatch(self._text(mode) or ast.unparse(mode)):
            rule = WRITING
        if rule:
            return None if rule in (WRITING, LOGGING) and path and not self._is_file(path) else rule
        return READING if (is_method or last in _READERS) and self._is_elsewhere(path) else None

    def _name(self, node: ast.expr) -> str:
        """Give a function's full name, or a dot and the name of a method."""
        if isinstance(node, ast.Attribute):
            owner = node.value
            while isinstance(owner, ast.Attribute):
                owner = owner.value
            of_module = isinstance(owner, ast.Name) and owner.id in self._imported
            return f"{self._name(node.value) if of_module else ''}.{node.attr}"
        return self._imported.get(node.id, node.id) if isinstance(node, ast.Name) else ""

    def _value(self, node: ast.expr | None) -> ast.expr | None:
        return self._assigned.get(node.id, node) if isinstance(node, ast.Name) else node

    def _text(self, node: ast.expr | None) -> str:
        """Give the string that this is or begins with, where the source shows it."""
        node = self._value(node)
        if isinstance(node, ast.JoinedStr) and node.values:
            node = node.values[0]
        return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""

    def _is_file(self, node: ast.expr) -> bool:
        written = ast.unparse(self._value(node) or node)
        no_file = re.search(r"\b(devnull|BytesIO|StringIO|fileno|stdout|stderr)\b|^None$", written)
        return not (no_file or _DEVICES.fullmatch(self._text(node)))

    def _is_elsewhere(self, node: ast.expr | None) -> bool:
        node = self._value(node)
        while isinstance(node, ast.BinOp | ast.Call):  # Only the start of a path says where it is.
            if isinstance(node, ast.BinOp):
                node = node.left
            elif self._name(node.func) == "pathlib.Path.home":
                return True
            else:
                node = node.args[0] if node.args else None
        path = self._text(node).replace("\\", "/")
        if path.startswith("."):
            path = posixpath.normpath(posixpath.join(self._folder, path))
        return bool(_ELSEWHERE.match(path)) and not _DEVICES.fullmatch(path)


def _argument(call: ast.Call, name: str, position: int | None = None) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((word.value for word in call.keywords if word.arg == name), None)
