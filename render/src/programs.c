/* Compiles each variant of a shader when it is first used. */
#include "state.h"

#include <shaders.h>

static const char *const sources[] = {
    [SHADER_MESH] = mesh_glsl,     [SHADER_SKY] = sky_glsl,        [SHADER_SPRITE] = sprite_glsl,
    [SHADER_SKID] = skid_glsl,     [SHADER_LINE] = line_glsl,      [SHADER_LAYER] = layer_glsl,
    [SHADER_ENCODE] = encode_glsl, [SHADER_OVERLAY] = overlay_glsl};

/* In the order of the WITH_ bits. */
static const char *const defines[] = {
    "#define LIT\n",     "#define DATA\n",         "#define CASTER\n",  "#define TEXTURED\n",
    "#define MASKED\n",  "#define SKINNED\n",      "#define BLURRED\n", "#define MULTISAMPLED\n",
    "#define SHADOWS\n", "#define SOFT_SHADOWS\n", "#define LIGHTS\n",  "#define CLOUDS\n",
    "#define STARS\n"};

/* In the order of the UNIT_ numbers. */
static const char *const samplers[] = {"picture", "shadow_maps", "joints", "scene_depth", "noise"};

static void attach_stage(tsp_renderer *renderer, const program *made, GLenum kind) {
    const GladGLContext *gl = renderer->gl;
    const char *parts[COUNT_OF(defines) + 4] = {is_webgl(gl) ? "#version 300 es\n"
                                                             : "#version 330 core\n",
                                                kind == GL_VERTEX_SHADER ? "#define VERTEX\n" : ""};
    GLsizei count = 2;
    for (size_t bit = 0; bit < COUNT_OF(defines); bit++) {
        parts[count++] = made->features >> bit & 1 ? defines[bit] : "";
    }
    parts[count++] = common_glsl;
    parts[count++] = sources[made->shader];

    GLuint name = gl->CreateShader(kind);
    GLint compiled = 0;
    gl->ShaderSource(name, count, parts, NULL);
    gl->CompileShader(name);
    gl->GetShaderiv(name, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[512] = "";
        gl->GetShaderInfoLog(name, sizeof log, NULL, log);
        REFUSE_DRAW(renderer, TSP_UNAVAILABLE, "the driver refuses a shader: %s", log);
    }
    gl->AttachShader(made->name, name);
    gl->DeleteShader(name);
}

static program compile(tsp_renderer *renderer, shader kind, unsigned features) {
    const GladGLContext *gl = renderer->gl;
    program made = {.shader = kind, .features = features, .name = gl->CreateProgram()};
    GLint linked = 0;
    attach_stage(renderer, &made, GL_VERTEX_SHADER);
    attach_stage(renderer, &made, GL_FRAGMENT_SHADER);
    gl->LinkProgram(made.name);
    gl->GetProgramiv(made.name, GL_LINK_STATUS, &linked);
    if (!linked) {
        gl->DeleteProgram(made.name);
        made.name = 0;
        return made;
    }
    gl->UseProgram(made.name);
    for (size_t unit = 0; unit < COUNT_OF(samplers); unit++) {
        gl->Uniform1i(gl->GetUniformLocation(made.name, samplers[unit]), (GLint)unit);
    }
    made.surface = gl->GetUniformLocation(made.name, "surface");
    made.copy = gl->GetUniformLocation(made.name, "copy");
    made.index = gl->GetUniformLocation(made.name, "index");
    return made;
}

const program *tspi_use_program(tsp_renderer *renderer, shader kind, unsigned features) {
    size_t at = 0;
    while (at < renderer->programs.count && (renderer->programs.items[at].shader != kind ||
                                             renderer->programs.items[at].features != features)) {
        at++;
    }
    if (at == renderer->programs.count) {
        if (!RESERVE_MORE(renderer, renderer->programs, 1)) {
            return NULL;
        }
        renderer->programs.items[renderer->programs.count++] = compile(renderer, kind, features);
    }
    const program *found = &renderer->programs.items[at];
    if (!found->name) {
        REFUSE_DRAW(renderer, TSP_UNAVAILABLE,
                    "the driver cannot link shader %d with features 0x%x", kind, features);
        return NULL;
    }
    renderer->gl->UseProgram(found->name);
    return found;
}
