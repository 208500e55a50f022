/* How to build firmware for a target. Meson writes this down in targets.ini, from the same flags
   that it gives to users' own builds. */
#pragma once

#include "base/error.h"

#define TARGET_DEFAULT "sim"
#define TARGET_MACHINE "m33"

/* What follows a target's name in the name of another way to build for it. */
#define TARGET_RELEASE ".release"
#define TARGET_UNOPTIMISED ".unoptimised"
#define TARGET_MODELS ".models"

/* It builds a user's part as a library for the host. */
#define TARGET_PART "sim.part"

typedef struct {
    char *name;
    char *build; /* The name, with any variants behind it. */
    bool is_release, is_unoptimised;
    char *compiler;
    char *compiler_digest;
    char **compile_flags;
    char **link_flags;
    char **include_dirs;
    char **libraries;
    char **linker_scripts;
    char **emulator; /* The command that runs an image; empty if the host does. */
    char *lock_path; /* Of a real board, which has one user at a time; else null. */
    bool measures;   /* It measures what a scenario's limits bound. */
    char *debugger;
    char **debugger_flags; /* They make the emulator wait for it on the listening socket {fd}. */
    char **debugger_scripts;
    char **job_flags; /* They make it search, by the job in the file {fd}. Empty if it cannot. */
    char **own_dirs;  /* Pawl's sources, which backtraces leave out. */
    char *builds_dir; /* Null for the user's cache. */
} target;

typedef enum { TARGETS_ALL, TARGETS_SEARCHABLE } target_choice;

/* The default comes first. Those that this installation cannot build for are among them. */
char **target_names(target_choice choice, GError **error);

target *target_load(const char *name, GError **error);

/* The first target that measures and is installed. The error names the packages that one needs. */
target *target_load_measuring(GError **error);

/* The same with TARGET_RELEASE, if that is wanted. */
target *target_load_as(const char *name, bool is_release, GError **error);

/* The name of the target on which a search of that one runs. */
char *target_searched_on(const char *name, GError **error);

/* Without optimisation, and with room in threads for the larger frames. */
void target_build_for_debugger(target *chip);

bool target_has_its_programs(const target *chip);
void target_free(target *chip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(target, target_free)
