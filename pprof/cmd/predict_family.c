/* What a traced run would take under other conditions. */
#include "pprof/cmd/command.h"
#include "pprof/predict/report.h"

static const struct report family_reports[] = {
    {.name = "predict",
     .make = report_predict,
     .by = "rank|machine",
     .help = "a traced run's time on another machine, or with mended code",
     .options = ORDER "machine,ideal,latency,bandwidth,cpu-speed,set,scale,balance,sweep,output,"
                      "force,by,names"},
    {0},
};

static const struct option family_options[] = {
    OPTION(0, "machine", TEXT, query.predict.machine, "FILE",
           "a machine file, such as profmachine writes"),
    OPTION(0, "ideal", SWITCH, query.predict.ideal, NULL, "a network that takes no time"),
    OPTION(0, "latency", TEXT, query.predict.latency, "S", "of a message: seconds, or as in 2us"),
    OPTION(0, "bandwidth", TEXT, query.predict.bandwidth, "B",
           "bytes a second, or as in 12.5GB/s or 100Gbit/s"),
    OPTION(0, "cpu-speed", TEXT, query.predict.cpu_speed, "F", "2 halves the time of computing"),
    OPTION(0, "set", PATHS, query.predict.settings, "KEY=VALUE", "any key of a machine file"),
    OPTION(0, "scale", PATHS, query.predict.scales, "TIMER=F",
           "multiplies the time of a timer and all inside it"),
    OPTION(0, "balance", SWITCH, query.predict.balance, NULL, "gives each rank the mean work"),
    OPTION(0, "sweep", TEXT, query.predict.sweep, "KEY=A,B|KEY=A..B",
           "predicts for each value of a key or scale:TIMER"),
    OPTION('o', "output", TEXT, query.export.output, "FOLDER", "saves the predicted run"),
    OPTION(0, "force", SWITCH, query.export.force, NULL, "replaces a run in that folder"),
    {0},
};

const struct family predict_family = {family_reports, family_options};
