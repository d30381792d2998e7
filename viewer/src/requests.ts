// What the views ask of a whole run. `pprof export --to html` stores the answer to each.

export const RANK_BINS = 96;
export const MOST_ROUTINES = 2000;
export const MOST_PATHS = 5000;
export const MOST_ITERATIONS = 5000;

const MEASURES = "calls,excl_*,incl_*";
const TRAFFIC = "sum=bytes,messages";

export const requests = {
  run: "run",
  info: "report/info",
  advice: "report/advise",
  efficiency: "report/efficiency",
  groups: "report/groups?total",
  routines: `report/flat?total&sort=excl_s&limit=${MOST_ROUTINES}`,
  routineGroups: `report/flat?total&keys=group&sum=${MEASURES}`,
  rankGroups: `report/flat?by=rank&keys=rank:${RANK_BINS},group&sum=${MEASURES}`,
  rankRoutines: `report/flat?by=rank&keys=rank:${RANK_BINS},name,group&top=3000&sum=excl_s,${MEASURES}`,
  tree: `report/callpath?by=rank&depth=100&keys=path,group&top=${MOST_PATHS}&sum=incl_s,${MEASURES}&min=incl_s&max=incl_s`,
  sites: "report/mpi?sites&total&sort=time_s&limit=3000",
  sampledLines: "report/samples?lines&keys=file,line,function&sum=excl_s&top=3000",
  sampledFunctions: `report/samples?total&sort=excl_s&limit=${MOST_ROUTINES}`,
  sampledTree: `report/samples?tree&total&depth=100&keys=path,kind&top=${MOST_PATHS}&sum=incl_s,excl_s,samples`,
  rankMatrix: `report/comm?keys=src:${RANK_BINS},dst:${RANK_BINS}&${TRAFFIC}`,
  hostMatrix: `report/comm?by=host&keys=src,dst&${TRAFFIC}&top=10000`,
  bySize: "report/comm?by=size",
  byTag: "report/comm?by=tag&sort=bytes&limit=200",
  byCommunicator: "report/comm?by=comm&sort=bytes&limit=200",
  files: "report/io?total&limit=200",
  waitPatterns: "report/waits?keys=pattern&sum=time_s,waits&top=10",
  waitCauses: "report/waits?keys=cause_rank&sum=time_s,waits&top=50",
  waitPlaces: "report/waits?by=path&sites&limit=100",
  critical: "report/critical?by=path&limit=100",
  thumbnail: "timeline?rows=all&columns=1200&levels=64&budget=4e6",
  heap: "heap?columns=800",
  heapSites: "report/heap?by=site&total&limit=40",
  inFlight: "report/messages?in-flight&points=1000",
  clusters: "report/bursts?total",
  burstHistogram: "report/bursts?by=histogram&total",
  burstDensity: "report/bursts?by=density",
  loop: "report/iterations?ranks=0",
  iterations: `report/iterations?ranks=0&by=iteration&limit=${MOST_ITERATIONS}`,
  fold: "report/fold?ranks=0",
  foldedPhases: "report/fold?ranks=0&by=phase",
  foldedAccesses: "report/fold?ranks=0&by=address",
  idealPrediction: "report/predict?ideal",

  // An export has no server to draw the timeline again, so it holds a finer picture.
  storedTimeline: "timeline?columns=6000&levels=8&budget=2e8",
  storedLinks: "links?most=4000",
  storedPath: "path?columns=6000",
};

export const exportedRequests: string[] = Object.values(requests);
