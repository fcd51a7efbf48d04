#include "table/hudi/live_blocks.h"

#include <stdlib.h>

#include "base/location.h"
#include "table/hudi/files.h"
#include "table/hudi/properties.h"

/* The blocks of one instant. */
typedef struct writing {
    ls_slice instant;
    size_t rolled_back_before; /* its blocks before this index are cancelled */
    size_t whole_end;          /* the index after its last whole block */
    ls_slice attempt;          /* the one of its attempts that counts, where blocks name theirs */
    size_t attempt_blocks;     /* how many that wrote */
    ls_slice running_attempt;  /* the same two, of the attempt met last */
    size_t running_blocks;
    struct writing *compacted_into; /* the instant whose blocks stand for this one's */
    size_t place;                   /* for a compaction: where the last block it stands for stood */
    bool placed;
} writing;

typedef struct sorting {
    ls_hudi_log *log;
    writing *writings; /* by instant */
    size_t count;
    size_t last_command; /* the index of that block; 0 if there is none */
} sorting;

typedef struct placed_block {
    size_t place;
    size_t index;
} placed_block;

static writing *writing_of(const sorting *sort, ls_slice instant) {
    return bsearch(&instant, sort->writings, sort->count, sizeof(writing), ls_hudi_compare_times);
}

static writing *writer_of(const sorting *sort, size_t block) {
    return writing_of(sort, sort->log->blocks[block].header[LS_HUDI_INSTANT]);
}

static void list_writings(sorting *sort) {
    const ls_hudi_log *log = sort->log;
    for (size_t i = 0; i < log->count; i++) {
        sort->writings[i].instant = log->blocks[i].header[LS_HUDI_INSTANT];
    }
    qsort(sort->writings, log->count, sizeof(writing), ls_hudi_compare_times);
    for (size_t i = 0; i < log->count; i++) {
        if (i == 0 ||
            ls_hudi_compare_times(&sort->writings[sort->count - 1], &sort->writings[i]) != 0) {
            sort->writings[sort->count++] = sort->writings[i];
        }
    }
}

/* A block's identifier is its task's attempt and its number in that. */
static ls_slice attempt_of(const ls_hudi_block *block) {
    ls_slice identifier = block->header[LS_HUDI_BLOCK_IDENTIFIER];
    ls_slice attempt = {0};
    ls_hudi_list_next(&identifier, ',', &attempt);
    return attempt;
}

static void note_rollbacks_and_retries(sorting *sort) {
    for (size_t i = 0; i < sort->log->count; i++) {
        const ls_hudi_block *block = &sort->log->blocks[i];
        const ls_slice attempt = attempt_of(block);
        writing *target = writing_of(sort, block->header[LS_HUDI_TARGET_INSTANT]);
        writing *own = writer_of(sort, i);
        if (own && block->type != LS_HUDI_CORRUPT_BLOCK) {
            own->whole_end = i + 1;
        }
        if (block->type == LS_HUDI_COMMAND_BLOCK) {
            sort->last_command = i;
            if (target && ls_slice_is(block->header[LS_HUDI_COMMAND], "0")) {
                *target = (writing){target->instant, .rolled_back_before = i};
            }
        } else if (own && attempt.length > 0) {
            own->running_blocks =
                ls_slice_equal(attempt, own->running_attempt) ? own->running_blocks + 1 : 1;
            own->running_attempt = attempt;
            if (own->running_blocks >= own->attempt_blocks) {
                own->attempt = attempt;
                own->attempt_blocks = own->running_blocks;
            }
        }
    }
}

static bool is_archived(const ls_hudi_commits *complete, ls_slice time) {
    return ls_slice_compare(time, complete->archived_before) < 0;
}

static bool is_complete(const ls_hudi_commits *complete, ls_slice time) {
    return (!complete->latest.data || ls_slice_compare(time, complete->latest) <= 0) &&
           !ls_hudi_times_have(&complete->excluded, time) &&
           (!complete->listed || ls_hudi_times_have(&complete->active, time) ||
            is_archived(complete, time));
}

/* What an active commit wrote has been checked against its metadata. A corrupt block that may be an
 * archived commit's passes for a failed write only if a rollback or a retry follows it. */
static ls_status check_corrupt(const sorting *sort, const ls_hudi_commits *complete, size_t index,
                               ls_error *error) {
    const ls_hudi_block *block = &sort->log->blocks[index];
    ls_slice time = block->header[LS_HUDI_INSTANT];
    ls_hudi_file file;
    bool rolled_back = false;
    if (time.length == 0 && ls_hudi_file_parse(ls_location_name(block->path), &file)) {
        time = ls_slice_of(file.instant); /* no later than any of the log's writers */
        rolled_back = index < sort->last_command;
    }
    const writing *own = writing_of(sort, time);
    const bool failed =
        rolled_back || (own && index < LS_MAX(own->rolled_back_before, own->whole_end));
    if (!failed && is_archived(complete, time) && is_complete(complete, time)) {
        return LS_CORRUPT(error,
                          "%s: the log is damaged: it has a corrupt block of an archived commit, "
                          "which was neither rolled back nor written again",
                          block->path);
    }
    return LAKESCAN_OK;
}

static ls_status mark_live(const sorting *sort, const ls_hudi_commits *complete, bool *live,
                           ls_error *error) {
    for (size_t i = 0; i < sort->log->count; i++) {
        const ls_hudi_block *block = &sort->log->blocks[i];
        const writing *own = writer_of(sort, i);
        const ls_slice time = block->header[LS_HUDI_INSTANT];
        if (block->type == LS_HUDI_CORRUPT_BLOCK) {
            LS_TRY(check_corrupt(sort, complete, i, error));
            continue;
        }
        if (block->type == LS_HUDI_COMMAND_BLOCK) {
            /* Any block whose type was zeroed looks like one. */
            if (!block->header[LS_HUDI_COMMAND].data && is_complete(complete, time)) {
                return LS_CORRUPT(error, "%s: the log is damaged: a command block has no command",
                                  block->path);
            }
            continue;
        }
        if (time.length == 0) {
            return LS_CORRUPT(error, "%s: a log block has no instant", block->path);
        }
        live[i] =
            own && i >= own->rolled_back_before &&
            (attempt_of(block).length == 0 || ls_slice_equal(attempt_of(block), own->attempt)) &&
            is_complete(complete, time);
    }
    return LAKESCAN_OK;
}

/* Log compaction stamps its own commit time on the records, so a range goes by the originals. */
static void undo_compactions(const sorting *sort, bool *live) {
    for (size_t i = 0; i < sort->log->count; i++) {
        ls_slice list = sort->log->blocks[i].header[LS_HUDI_COMPACTED_INSTANTS];
        bool needed = list.length == 0;
        for (ls_slice instant; ls_hudi_list_next(&list, ',', &instant);) {
            needed |= !writing_of(sort, instant);
        }
        live[i] &= needed;
    }
}

/* Only an earlier instant can be compacted, so following `compacted_into` ends. */
static void note_compactions(const sorting *sort, const bool *live) {
    for (size_t i = 0; i < sort->log->count; i++) {
        ls_slice list = sort->log->blocks[i].header[LS_HUDI_COMPACTED_INSTANTS];
        writing *own = writer_of(sort, i);
        for (ls_slice instant; live[i] && ls_hudi_list_next(&list, ',', &instant);) {
            writing *replaced = writing_of(sort, instant);
            if (replaced && replaced < own) {
                replaced->compacted_into = own;
            }
        }
    }
    for (size_t i = sort->count; i-- > 0;) {
        writing *next = sort->writings[i].compacted_into;
        sort->writings[i].compacted_into =
            next && next->compacted_into ? next->compacted_into : next;
    }
    for (size_t i = 0; i < sort->log->count; i++) {
        const writing *own = writer_of(sort, i);
        if (live[i] && own && own->compacted_into &&
            !sort->log->blocks[i].header[LS_HUDI_COMPACTED_INSTANTS].data) {
            own->compacted_into->place = i;
            own->compacted_into->placed = true;
        }
    }
}

static int by_place(const void *a, const void *b) {
    const placed_block *left = a;
    const placed_block *right = b;
    return left->place != right->place
               ? (left->place > right->place ? 1 : -1)
               : (left->index > right->index) - (left->index < right->index);
}

ls_status ls_hudi_keep_live_blocks(ls_hudi_log *log, const ls_hudi_payload *payload,
                                   ls_error *error) {
    sorting sort = {log, LS_ARENA_NEW(log->arena, writing, log->count), .count = 0};
    bool *live = LS_ARENA_NEW(log->arena, bool, log->count);
    placed_block *order = LS_ARENA_NEW(log->arena, placed_block, log->count);
    ls_hudi_block *kept = LS_ARENA_NEW(log->arena, ls_hudi_block, log->count);
    size_t count = 0;
    LS_TRY_ALLOCATE(sort.writings && live && order && kept, error);
    list_writings(&sort);
    note_rollbacks_and_retries(&sort);
    LS_TRY(mark_live(&sort, &payload->commits, live, error));
    if (payload->has_range) {
        undo_compactions(&sort, live);
    }
    note_compactions(&sort, live);
    for (size_t i = 0; i < log->count; i++) {
        const writing *own = writer_of(&sort, i);
        if (live[i] && own && !own->compacted_into) {
            order[count++] = (placed_block){own->placed ? own->place : i, i};
        } else {
            ls_buffer_drop(&log->blocks[i].content.content);
        }
    }
    qsort(order, count, sizeof *order, by_place);
    for (size_t i = 0; i < count; i++) {
        kept[i] = log->blocks[order[i].index];
    }
    for (log->count = 0; log->count < count; log->count++) {
        log->blocks[log->count] = kept[log->count];
    }
    return LAKESCAN_OK;
}
