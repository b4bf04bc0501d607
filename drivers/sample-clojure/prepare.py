"""Puts clojure.jar and an empty classes/ in the folder given, with no network.

The jar is the Clojure CLI's own, which holds both Clojure and data.json.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

JAVA = ("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
WRITTEN_IN_JAVA = ("clojure/lang/", "clojure/asm/", "clojure/java/api/", "clojure/main.class")
NAMESPACES = (
    *("core", "core.protocols", "instant", "uuid", "string", "java.io", "edn", "walk"),
    *("spec.gen.alpha", "spec.alpha", "main", "core.server", "data.json"),
)


def cli_jar(build: Path) -> Path:
    environment = os.environ | {"CLJ_CONFIG": str(build / "config")}
    said = subprocess.check_output(["clojure", "-Sdescribe"], cwd=build, env=environment, text=True)
    facts = dict(re.findall(r':([\w-]+) "(.*)"', said))
    return Path(facts["install-dir"], "libexec", f"clojure-tools-{facts['version']}.jar")


def loads(jar: Path) -> bool:
    command = [*JAVA, "-cp", str(jar), "clojure.main", "-e", "nil"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def recompile(source: Path, target: Path) -> None:
    """conda-forge's jar was compiled against Java 21, but it has the sources for Java 17."""
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        for entry in old.infolist():
            name = entry.filename
            if name.startswith(WRITTEN_IN_JAVA) or re.fullmatch(r"clojure/.*(?<!\.class)", name):
                new.writestr(entry, old.read(entry))
    with tempfile.TemporaryDirectory() as classes:
        options = (
            "spec.skip-macros=true",
            "compiler.direct-linking=true",
            f"compile.path={classes}",
        )
        java = [*JAVA, *(f"-Dclojure.{option}" for option in options), "-cp", str(target)]
        names = [f"clojure.{name}" for name in NAMESPACES]
        subprocess.check_output([*java, "clojure.lang.Compile", *names])
        with ZipFile(target, "a") as new:
            for file in Path(classes).rglob("*.class"):
                new.write(file, file.relative_to(classes))


def prepare(build: Path) -> None:
    jar = cli_jar(build)
    if loads(jar):
        shutil.copyfile(jar, build / "clojure.jar")
    else:
        recompile(jar, build / "clojure.jar")
    shutil.rmtree(build / "classes", ignore_errors=True)
    (build / "classes").mkdir()


if __name__ == "__main__":
    prepare(Path(sys.argv[1]))
