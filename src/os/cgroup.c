/* The limits of Linux's control groups; see cgroups(7) and cgroup_namespaces(7).
 *
 * /proc/self/cgroup gives this process's group in each hierarchy, and /proc/self/mountinfo which
 * group each mount shows at its top. Both are relative to the cgroup namespace, so a group's folder
 * is the mount point and what is left of its path below that top. A controller belongs either to a
 * hierarchy of version 1 or to the unified one of version 2, and a machine may mix them. */
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/quota.h"

enum { CPU, MEMORY, CONTROLLERS };

static const char *const NAMES[CONTROLLERS] = {"cpu", "memory"};

/* This process's group under one controller. */
typedef struct group {
    char path[PATH_MAX]; /* without a closing slash, so empty for the root */
    int version;         /* 1 or 2; 0 if there is none, or nothing more to learn of it */
} group;

typedef struct mount {
    const char *top;     /* the path of the group at the mount point, in the same form */
    const char *point;   /* where it is mounted */
    const char *options; /* in version 1, these name its controllers */
    int version;
} mount;

/* Null if the path is too long. */
static const char *join(char path[PATH_MAX], const char *folder, const char *name) {
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX ? path : NULL;
}

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return join(path, folder, name) ? fopen(path, "re") : NULL;
}

static bool exists_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return join(path, folder, name) && access(path, F_OK) == 0;
}

static bool lists(const char *list, const char *name) {
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(name) && memcmp(list, name, length) == 0) {
            return true;
        }
    }
    return false;
}

/* ---- Limits ---- */

typedef struct numbers {
    int64_t first, second; /* -1 for "max", and for what is missing or is no number */
} numbers;

static int64_t take_number(char **at) {
    const char *start = *at;
    const int64_t number = strtoll(start, at, 10);
    return *at > start && number >= 0 ? number : -1;
}

/* What follows `key` on the first line that starts with it. */
static numbers read_numbers(const char *folder, const char *name, const char *key) {
    numbers found = {-1, -1};
    FILE *file = open_in(folder, name);
    if (!file) {
        return found;
    }
    for (char line[128]; fgets(line, sizeof line, file);) {
        if (strncmp(line, key, strlen(key)) == 0) {
            char *at = line + strlen(key);
            found.first = take_number(&at);
            found.second = take_number(&at);
            break;
        }
    }
    fclose(file);
    return found;
}

static int64_t read_number(const char *folder, const char *name) {
    return read_numbers(folder, name, "").first;
}

static bool is_tighter(int64_t limit, int64_t known) {
    return limit > 0 && limit < known;
}

static void lower(int64_t *known, int64_t limit) {
    if (is_tighter(limit, *known)) {
        *known = limit;
    }
}

static void limit_cores(ls_quota *quota, const char *folder, int version) {
    /* The time that may be used in each period, and the period. */
    numbers time = read_numbers(folder, version == 2 ? "cpu.max" : "cpu.cfs_quota_us", "");
    if (version == 1 && time.first > 0) {
        time.second = read_number(folder, "cpu.cfs_period_us");
    }
    if (time.first > 0 && time.second > 0) {
        lower(&quota->cores, (time.first - 1) / time.second + 1);
    }
}

static void limit_memory(ls_quota *quota, const char *folder, int version, bool own, bool top) {
    if (version == 2) {
        lower(&quota->memory, read_number(folder, "memory.max"));
        lower(&quota->memory, read_number(folder, "memory.high"));
        return;
    }
    int64_t limit = read_number(folder, "memory.limit_in_bytes");
    /* This tells of ancestors that the mount hides. Only the true root has a release agent; it has
     * no ancestors, and its statistics are slow to gather. */
    if (top && !exists_in(folder, "release_agent")) {
        const int64_t all = read_numbers(folder, "memory.stat", "hierarchical_memory_limit ").first;
        limit = all > 0 ? all : limit;
    }
    if (is_tighter(limit, quota->memory) &&
        (own || read_number(folder, "memory.use_hierarchy") != 0)) {
        quota->memory = limit;
    }
}

/* Visits the group and its ancestors, as far as the mount shows them. False if it does not. */
static bool apply_limits(ls_quota *quota, const char *root, const mount *from, const char *path,
                         int controller) {
    const size_t shared = strlen(from->top);
    if (strncmp(path, from->top, shared) != 0) {
        return false;
    }
    const char *below = path + shared;
    const bool outside = strcmp(below, "/..") == 0 || strncmp(below, "/../", 4) == 0;
    char folder[PATH_MAX];
    /* The folder is missing if a later mount covers this one. */
    if (outside || (*below && *below != '/') ||
        snprintf(folder, sizeof folder, "%s%s%s", root, from->point, below) >= PATH_MAX ||
        access(folder, F_OK) != 0) {
        return false;
    }
    const size_t top_length = strlen(folder) - strlen(below);
    for (bool own = true;; own = false) {
        const bool top = folder[top_length] == '\0';
        if (controller == CPU) {
            limit_cores(quota, folder, from->version);
        } else {
            limit_memory(quota, folder, from->version, own, top);
        }
        if (top) {
            return true;
        }
        *strrchr(folder, '/') = '\0';
    }
}

/* ---- Groups and mounts ---- */

/* A line is "ID:CONTROLLERS:PATH", with no controllers in version 2. */
static void note_group(char *line, group groups[CONTROLLERS]) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    const char *path = strsep(&line, "\n");
    if (!path || *path != '/' || strlen(path) >= PATH_MAX) {
        return;
    }
    for (int i = 0; i < CONTROLLERS; i++) {
        if (*controllers ? lists(controllers, NAMES[i]) : groups[i].version == 0) {
            snprintf(groups[i].path, PATH_MAX, "%s", path[1] ? path : "");
            groups[i].version = *controllers ? 1 : 2;
        }
    }
}

/* White space and backslashes stand as a backslash and three octal digits. */
static const char *unescape(char *path) {
    char *out = path;
    for (const char *at = path; *at; at++) {
        if (*at == '\\' && strspn(at + 1, "01234567") >= 3) {
            *out++ = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
            at += 3;
        } else {
            *out++ = *at;
        }
    }
    *out = '\0';
    return path;
}

/* A line is "ID PARENT DEVICE TOP POINT OPTIONS [TAG...] - TYPE SOURCE OPTIONS". */
static bool parse_mount(char *line, mount *out) {
    char *rest = strstr(line, " - cgroup");
    if (!rest) {
        return false;
    }
    *rest = '\0';
    rest += strlen(" - ");
    for (int i = 0; i < 3; i++) {
        strsep(&line, " ");
    }
    char *top = strsep(&line, " ");
    char *point = strsep(&line, " ");
    const char *type = strsep(&rest, " ");
    strsep(&rest, " ");
    const char *options = strsep(&rest, "\n");
    if (!point || !options) {
        return false;
    }
    *out = (mount){strcmp(top, "/") == 0 ? "" : unescape(top), unescape(point), options,
                   strcmp(type, "cgroup2") == 0 ? 2 : 1};
    return true;
}

static void note_mount(char *line, const char *root, group groups[CONTROLLERS], ls_quota *quota) {
    mount found;
    if (!parse_mount(line, &found)) {
        return;
    }
    for (int i = 0; i < CONTROLLERS; i++) {
        if (groups[i].version == found.version &&
            (found.version == 2 || lists(found.options, NAMES[i])) &&
            apply_limits(quota, root, &found, groups[i].path, i) && !*found.top) {
            groups[i].version = 0;
        }
    }
}

ls_quota ls_quota_within_cgroups(ls_quota quota, const char *root) {
    group groups[CONTROLLERS] = {0};
    char *line = NULL;
    size_t capacity = 0;
    FILE *file = open_in(root, "proc/self/cgroup");
    if (file) {
        while (getline(&line, &capacity, file) > 0) {
            note_group(line, groups);
        }
        fclose(file);
    }
    file = open_in(root, "proc/self/mountinfo");
    if (file) {
        /* A host may have thousands of mounts, and those of the groups come early. */
        while ((groups[CPU].version || groups[MEMORY].version) &&
               getline(&line, &capacity, file) > 0) {
            note_mount(line, root, groups, &quota);
        }
        fclose(file);
    }
    free(line);
    return quota;
}
