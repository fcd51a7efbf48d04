/* Quotas, on folder trees laid out as the kernel lays out /proc and its control groups. */
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "os/quota.h"
#include "testing.h"

#define UNIFIED(top) "30 25 0:26 " top " /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define LEGACY(top)                                                                                \
    "31 25 0:27 " top " /cg/set rw - cgroup cgroup rw,cpuset\n"                                    \
    "32 25 0:28 " top " /cg/cpu rw shared:5 master:1 - cgroup cgroup rw,cpuacct,cpu\n"             \
    "33 25 0:29 " top " /cg/memory rw - cgroup cgroup rw,memory\n"
#define NO_LIMIT "9223372036854771712\n"

enum { CORES = 64, MEMORY = 1 << 30 };

static char root[PATH_MAX / 2];

static int make_root(void **state) {
    (void)state;
    snprintf(root, sizeof root, "%s/quota-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    return mkdtemp(root) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static int remove_root(void **state) {
    (void)state;
    return nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *name, const char *content) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        assert_true(mkdir(path, 0700) == 0 || errno == EEXIST);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(content, file);
    assert_int_equal(fclose(file), 0);
}

static void place(const char *groups, const char *mounts) {
    put("proc/self/cgroup", groups);
    put("proc/self/mountinfo", mounts);
}

#define expect(wanted_cores, wanted_memory)                                                        \
    do {                                                                                           \
        const ls_quota quota = ls_quota_within_cgroups((ls_quota){CORES, MEMORY}, root);           \
        assert_int_equal(quota.cores, wanted_cores);                                               \
        assert_int_equal(quota.memory, wanted_memory);                                             \
    } while (0)

static void rounds_processor_time_up(void **state) {
    (void)state;
    static const struct {
        const char *line;
        int cores;
    } CASES[] = {{"max 100000\n", CORES},
                 {"1000 100000\n", 1},
                 {"200000 100000\n", 2},
                 {"200001 100000\n", 3},
                 {"150000 50000\n", 3},
                 {"9000000 100000\n", CORES},
                 {"100000 0\n", CORES},
                 {"100000\n", CORES},
                 {"", CORES},
                 {"-1 100000\n", CORES},
                 {"99999999999999999999999 1\n", CORES}};
    place("0::/\n", UNIFIED("/"));
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        put("cg/cpu.max", CASES[i].line);
        expect(CASES[i].cores, MEMORY);
    }
}

static void takes_the_tightest_of_all_ancestors(void **state) {
    (void)state;
    place("0::/pods/a:b/job\n", "1 0 8:1 / / rw - ext4 /dev/root rw\n" UNIFIED("/"));
    put("cg/pods/a:b/job/cpu.max", "800000 100000\n");
    put("cg/pods/a:b/job/memory.max", "9000\n");
    put("cg/pods/a:b/job/memory.high", "max\n");
    put("cg/pods/other/cpu.max", "100000 100000\n");
    put("memory.max", "1\n");
    expect(8, 9000);
    put("cg/pods/cpu.max", "400000 100000\n");
    put("cg/pods/a:b/cpu.max", "600000 100000\n");
    put("cg/pods/a:b/memory.high", "8000\n");
    expect(4, 8000);
    put("cg/pods/memory.max", "7000\n");
    expect(4, 7000);
}

static void reads_version_1(void **state) {
    (void)state;
    place("5:cpuset:/other\n4:memory:/m/job\n3:cpuacct,cpu:/c/job\n0::/\n", LEGACY("/"));
    put("cg/cpu/c/job/cpu.cfs_quota_us", "-1\n");
    put("cg/cpu/c/job/cpu.cfs_period_us", "100000\n");
    put("cg/memory/m/job/memory.limit_in_bytes", NO_LIMIT);
    put("cg/set/c/job/cpu.cfs_quota_us", "100000\n");
    put("cg/set/c/job/cpu.cfs_period_us", "100000\n");
    expect(CORES, MEMORY);
    put("cg/cpu/c/cpu.cfs_quota_us", "125000\n");
    put("cg/cpu/c/cpu.cfs_period_us", "50000\n");
    put("cg/memory/m/memory.limit_in_bytes", "5000\n");
    put("cg/memory/m/memory.use_hierarchy", "1\n");
    expect(3, 5000);
    put("cg/memory/m/memory.use_hierarchy", "0\n");
    put("cg/memory/m/job/memory.use_hierarchy", "0\n");
    put("cg/memory/m/job/memory.limit_in_bytes", "6000\n");
    expect(3, 6000);
}

static void reads_a_container_with_and_without_a_namespace(void **state) {
    (void)state;
    put("cg/cpu/cpu.cfs_quota_us", "200000\n");
    put("cg/cpu/cpu.cfs_period_us", "100000\n");
    put("cg/memory/memory.limit_in_bytes", "5000\n");
    place("4:memory:/docker/x\n3:cpuacct,cpu:/docker/x\n", LEGACY("/docker/x"));
    expect(2, 5000);
    put("cg/memory/memory.stat", "cache 0\nhierarchical_memory_limit 4000\ntotal_cache 0\n");
    expect(2, 4000);
    place("4:memory:/\n3:cpuacct,cpu:/\n", LEGACY("/"));
    expect(2, 4000);
}

static void mixes_the_versions(void **state) {
    (void)state;
    put("cg/job/cpu.max", "500000 100000\n");
    put("cg/job/memory.max", "1000\n");
    put("cg/memory/job/memory.limit_in_bytes", "5000\n");
    place("4:memory:/job\n0::/job\n", UNIFIED("/") LEGACY("/"));
    expect(5, 5000);
    place("0::/job\n4:memory:/job\n", LEGACY("/") UNIFIED("/"));
    expect(5, 5000);
}

static void ignores_groups_that_are_not_its_own(void **state) {
    (void)state;
    put("cg/memory.max", "1000\n");
    put("cg2/memory.max", "1000\n");
    put("beside/memory.max", "1000\n");
    place("0::/../beside\n", UNIFIED("/"));
    expect(CORES, MEMORY);
    place("0::/job2\n", UNIFIED("/job"));
    expect(CORES, MEMORY);
    place("0::/\n", UNIFIED("/job"));
    expect(CORES, MEMORY);
}

static void finds_the_mount_that_shows_its_group(void **state) {
    (void)state;
    put("cg/memory.max", "3000\n");
    place("0::/docker/x\n", UNIFIED("/") UNIFIED("/docker/x"));
    expect(CORES, 3000);
    put("all groups/a b/memory.max", "2000\n");
    put("all groups/a b/x/memory.max", "3000\n");
    place("0::/a b/x\n", UNIFIED("/a\\040b/x") "9 8 0:26 / /all\\040groups rw - cgroup2 none rw\n");
    expect(CORES, 2000);
    put("cg/beside/memory.max", "1000\n");
    place("0::/../beside\n", UNIFIED("/.."));
    expect(CORES, 1000);
}

static void is_not_limited_by_what_it_cannot_read(void **state) {
    (void)state;
    expect(CORES, MEMORY);
    put("cg/memory.max", "1000\n");
    place("\n0\n0:\n0::\n", UNIFIED("/"));
    expect(CORES, MEMORY);
    place("0::/\n", "\n - cgroup2\n1 2 - cgroup2 a b\n1 2 3 / /cg - cgroup2\n");
    expect(CORES, MEMORY);
}

static void follows_the_affinity_mask(void **state) {
    (void)state;
    cpu_set_t before[32];
    cpu_set_t one[32] = {0};
    assert_int_equal(sched_getaffinity(0, sizeof before, before), 0);
    CPU_SET_S((size_t)sched_getcpu(), sizeof one, one);
    assert_int_equal(sched_setaffinity(0, sizeof one, one), 0);
    const ls_quota quota = ls_quota_of_process();
    assert_int_equal(sched_setaffinity(0, sizeof before, before), 0);
    assert_int_equal(quota.cores, 1);
    assert_true(quota.memory > 0);
}

#define IN_A_TREE(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_TREE(rounds_processor_time_up),
        IN_A_TREE(takes_the_tightest_of_all_ancestors),
        IN_A_TREE(reads_version_1),
        IN_A_TREE(reads_a_container_with_and_without_a_namespace),
        IN_A_TREE(mixes_the_versions),
        IN_A_TREE(ignores_groups_that_are_not_its_own),
        IN_A_TREE(finds_the_mount_that_shows_its_group),
        IN_A_TREE(is_not_limited_by_what_it_cannot_read),
        cmocka_unit_test(follows_the_affinity_mask),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
