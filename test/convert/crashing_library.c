/* Preloaded, it makes libotf2 crash when it comes to location 10. */
#include <otf2/otf2.h>
#include <signal.h>

OTF2_ErrorCode OTF2_Reader_ReadLocalEvents(OTF2_Reader *reader, OTF2_EvtReader *evtReader,
                                           uint64_t eventsToRead, uint64_t *eventsRead)
{
    (void)reader;
    OTF2_LocationRef location = 0;
    OTF2_EvtReader_GetLocationID(evtReader, &location);
    OTF2_ErrorCode error =
        OTF2_EvtReader_ReadEvents(evtReader, location == 10 ? 7 : eventsToRead, eventsRead);
    if (location == 10)
        raise(SIGSEGV);
    return error;
}
