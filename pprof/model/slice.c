#include "pprof/model/slice.h"

#include "pprof/util/wire.h"

#define USUAL_TAU_BYTES 32768

void slice_describe(const struct run *run, const uint32_t *members, size_t count,
                    struct buffer *out)
{
    encode_uint(out, count);
    const char *path = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct member *member = &run->members.items[members[i]];
        WIRE_PUT(out, *member);
        for (size_t at = member->next_chunk; !run->tau && at < member->end_chunk; at++) {
            const struct chunk_place *place = &run->index.profiles.items[at];
            WIRE_PUT(out, *place);
            wire_put_text(out, place->path == path ? NULL : place->path);
            path = place->path;
        }
    }
}

static void take_places(struct chunk_index *index, struct member *member, struct cursor *in)
{
    size_t count = member->end_chunk - member->next_chunk;
    member->next_chunk = index->profiles.count;
    member->end_chunk = member->next_chunk + count;
    for (size_t at = member->next_chunk; at < member->end_chunk; at++) {
        struct chunk_place place;
        WIRE_TAKE(in, place);
        place.path = wire_take_text(in);
        if (!place.path && at > 0)
            place.path = index->profiles.items[at - 1].path;
        LIST_APPEND(index->profiles, place);
    }
}

bool slice_open(struct run *slice, const char *folder, struct tau_source *tau, struct cursor *in,
                struct messages *messages)
{
    run_init(slice, folder, messages);
    slice->is_slice = true;
    slice->tau = tau;
    slice->tau_reader = tau ? tau_reader_new(tau) : NULL;
    for (size_t left = decode_count(in); left > 0; left--) {
        struct member member;
        WIRE_TAKE(in, member);
        member.host = NO_INDEX;
        if (!tau)
            take_places(&slice->index, &member, in);
        else if (member.end_chunk > tau_member_count(tau) ||
                 tau_member_rank(tau, member.end_chunk - 1) != member.rank)
            return false;
        LIST_APPEND(slice->members, member);
    }
    return true;
}

void slice_encode_findings(const struct run *slice, struct buffer *out)
{
    catalog_encode(&slice->catalog, out);
    encode_uint(out, slice->size);
    for (size_t i = 0; i < slice->members.count; i++) {
        const struct member *member = &slice->members.items[i];
        encode_uint(out, member->host);
        encode_uint(out, member->end_chunk - member->next_chunk);
    }
}

void slice_merge_findings(struct run *run, const uint32_t *members, size_t count, struct cursor *in,
                          struct renumbering *numbers)
{
    catalog_merge(&run->catalog, in, numbers);
    uint32_t size = (uint32_t)decode_uint(in);
    run->size = size > run->size ? size : run->size;
    for (size_t i = 0; i < count; i++) {
        struct member *member = &run->members.items[members[i]];
        uint64_t host = decode_uint(in);
        if (host < numbers->hosts.count)
            member->host = numbers->hosts.items[host];
        member->next_chunk = member->end_chunk - decode_uint(in);
    }
}

size_t member_bytes(const struct run *run, const struct member *member)
{
    if (member->next_chunk == member->end_chunk)
        return 0;
    return run->tau ? USUAL_TAU_BYTES : run->index.profiles.items[member->next_chunk].header.size;
}
