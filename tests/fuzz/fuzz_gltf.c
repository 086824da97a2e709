/* Whatever a .glb file holds, our own steps before Assimp refuse it or rewrite it as JSON. */
#include "fuzz.h"

#include "../../io/src/gltf/gltf.h"
#include "base/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    /* A buffer's URI could lead out of the scratch folder. */
    for (size_t i = 0; i + 3 <= size; i++) {
        if (bytes[i] == '\\' || memcmp(bytes + i, "uri", 3) == 0) {
            return -1;
        }
    }
    tsp_host host = tsp_default_host();
    model_store *store = tsp_allocate(&host, 1, sizeof *store);
    store->memory.host = host;
    store->model.path = input_file(bytes, size);
    require(tspi_read_model_file(&host, store->model.path, &store->file, NULL) == TSP_OK);
    tsp_error error;
    if (accepted(tspi_prepare_gltf(store, &error), &error) && store->gltf.root) {
        file_bytes text = store->gltf.text;
        json_t *again = json_loadb((char *)text.data, text.size, JSON_ALLOW_NUL, NULL);
        require(again != NULL);
        json_decref(again);
    }
    tsp_model_destroy(&store->model);
    return 0;
}
