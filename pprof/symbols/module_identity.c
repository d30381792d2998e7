#include "pprof/symbols/module_identity.h"

#include "pprof/util/wire.h"

void module_identity_encode(const struct module_identity *module, struct buffer *out)
{
    encode_text(out, module->path);
    encode_bytes(out, module->build_id, module->build_id_size);
    encode_uint(out, module->file_size);
    encode_uint(out, module->modified_ns);
}

struct module_identity module_identity_decode(struct cursor *in, struct pool *pool)
{
    struct module_identity module = {.path = decode_text_into(pool, in)};
    struct cursor build_id = decode_bytes(in);
    module.build_id = build_id.at;
    module.build_id_size = cursor_left(&build_id);
    module.file_size = decode_uint(in);
    module.modified_ns = decode_uint(in);
    return module;
}
