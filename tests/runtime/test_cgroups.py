"""Mock trees of /proc and /sys, laid out as each kind of machine has them."""

import pytest

from symnef.runtime import cgroups, limits
from symnef.runtime.errors import TooLargeError

V2 = "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
V1 = (
    "31 25 0:27 / /sys/fs/cgroup/unified rw shared:5 - cgroup2 cgroup2 rw\n"
    "34 25 0:30 {top} /sys/fs/cgroup/cpu rw shared:9 - cgroup cgroup rw,cpu,cpuacct\n"
    "35 25 0:31 {top} /sys/fs/cgroup/memory rw shared:10 - cgroup cgroup rw,memory\n"
)
NO_LIMIT = 9223372036854771712


def room(root, groups, mounts, files):
    tree = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (tree | {"proc/self/cgroup": groups, "proc/self/mountinfo": mounts}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return min(cgroups.rooms(100, root), default=None)


def test_a_container(tmp_path):
    assert room(tmp_path, "0::/", V2, {"memory.max": 1000}) == 900


def test_a_systemd_scope_has_no_limit_but_its_own_and_its_parents(tmp_path):
    files = {"user.slice/run.scope/memory.max": "max", "user.slice/other.scope/memory.max": 200}
    assert room(tmp_path, "0::/user.slice/run.scope", V2, files) is None
    files = {"user.slice/run.scope/memory.max": 700, "user.slice/memory.max": 5000}
    assert room(tmp_path, "0::/user.slice/run.scope", V2, files) == 600


def test_the_other_tasks_of_a_slurm_job_count_and_cached_files_do_not(tmp_path):
    files = {
        "slurm/job_7/step_0/task_0/memory.max": "max",
        "slurm/job_7/memory.max": 1000,
        "slurm/job_7/memory.current": 990,
        "slurm/job_7/memory.stat": "anon 400\ninactive_file 500\nactive_file 90",
    }
    assert room(tmp_path, "0::/slurm/job_7/step_0/task_0", V2, files) == 600


def test_slurm_under_version_1(tmp_path):
    files = {
        "memory/memory.limit_in_bytes": NO_LIMIT,
        "memory/slurm/job_7/step_0/memory.limit_in_bytes": NO_LIMIT,
        "memory/slurm/job_7/memory.limit_in_bytes": 1000,
        "memory/slurm/job_7/memory.usage_in_bytes": 800,
        "memory/slurm/job_7/memory.stat": "inactive_file 0\ntotal_inactive_file 500",
    }
    groups = "5:memory:/slurm/job_7/step_0\n4:cpu,cpuacct:/other\n0::/"
    assert room(tmp_path, groups, V1.format(top="/"), files) == 700


def test_a_container_under_version_1_sees_part_of_the_tree(tmp_path):
    groups, mounts = "5:memory:/pod 1/a/inner", V1.format(top=r"/pod\0401/a")
    files = {"memory/memory.limit_in_bytes": 2000, "memory/inner/memory.limit_in_bytes": 1000}
    assert room(tmp_path, groups, mounts, files) == 900
    files = {"memory/memory.stat": "hierarchical_memory_limit 500"}
    assert room(tmp_path, groups, mounts, files) == 400


def test_a_system_without_control_groups(tmp_path):
    assert list(cgroups.rooms(100, tmp_path)) == []


def test_work_past_a_limit_is_refused(monkeypatch):
    monkeypatch.setattr(cgroups, "rooms", lambda resident: [2**40, 2**24])
    with pytest.raises(TooLargeError, match="16 MiB is free; size 16 would fit"):
        limits.require_memory(lambda size: size * 2**20, 17, "size")
