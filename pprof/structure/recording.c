#include "pprof/structure/recording.h"

bool recording_open(struct recording *recording, struct study *study)
{
    *recording = (struct recording){.study = study};
    recording->naming = (struct naming){.study = study, .samples = &recording->samples};
    return traced_part_open(&recording->part, study);
}

bool recording_open_samples(struct recording *recording, bool are_needed)
{
    struct study *study = recording->study;
    if (recording->has_tried_samples)
        return recording->has_samples;
    recording->has_tried_samples = true;
    recording->has_samples = samples_open(&recording->samples, &study->run, &recording->part.trace,
                                          &study->query->ranks, study->messages);
    if (!are_needed)
        map_clear(&study->messages->texts[SEVERITY_ERROR]);
    return recording->has_samples;
}

void recording_close(struct recording *recording)
{
    naming_free(&recording->naming);
    if (recording->has_tried_samples)
        samples_close(&recording->samples);
    traced_part_close(&recording->part);
}
