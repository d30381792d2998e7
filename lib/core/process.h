/* Start-up and settings of the measured process. */
#ifndef CORE_PROCESS_H
#define CORE_PROCESS_H

#include "lib/base/compiler.h"
#include "lib/base/settings.h"

/* Notes the time, working directory, launcher and modules. Cheap, as every child of a
 * profiled program does it. */
void process_loaded(void);

/* Reads the settings and starts measuring, once. False in a forked child and without memory. */
bool process_start(void) SHARED(process_start);

bool process_is_forked_child(void) SHARED(process_is_forked_child);
const char *process_start_directory(void);

/* Valid after process_start(). The folders in it are absolute. */
const struct settings *process_settings(void) SHARED(process_settings);

/* Measures from here on, even if the settings say not to, until process_adopt_settings(). */
void process_measure_provisionally(void) SHARED(process_measure_provisionally);

/* Replaces the settings. For MPI_Init, so once at most. */
void process_adopt_settings(const struct settings *adopted) SHARED(process_adopt_settings);

/* Turns measuring and writing off for good. */
void process_give_up(void) SHARED(process_give_up);
bool process_has_given_up(void);
bool process_is_enabled(void) SHARED(process_is_enabled);

/* Inside step_aside. */
void process_note_measurement(void);

/* Whether the program has used a timer or MPI. */
bool process_has_measurements(void) SHARED(process_has_measurements);

/* The first is for the program's threads, the second for ours. */
void process_pause(bool paused) SHARED(process_pause);
void process_set_paused(bool paused);

#endif
