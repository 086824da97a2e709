/* Takes the keyboard, the mouse, the joysticks and dropped files from GLFW. */
#include "desktop.h"

#include <GLFW/glfw3.h>

_Static_assert(TSP_KEY_END == GLFW_KEY_END && TSP_KEY_RIGHT_ALT == GLFW_KEY_RIGHT_ALT &&
                   TSP_KEY_NUMPAD_0 == GLFW_KEY_KP_0 && TSP_MOUSE_LEFT > GLFW_KEY_LAST &&
                   TSP_AXIS_RIGHT_TRIGGER == GLFW_GAMEPAD_AXIS_RIGHT_TRIGGER &&
                   TSP_PAD_LEFT - TSP_PAD_A == GLFW_GAMEPAD_BUTTON_LAST,
               "our codes are GLFW's");

static void on_key(GLFWwindow *glfw, int key, int scancode, int action, int modifiers) {
    (void)scancode, (void)modifiers;
    tsp_key_inject(glfwGetWindowUserPointer(glfw), key, action != GLFW_RELEASE);
}

static void on_button(GLFWwindow *glfw, int button, int action, int modifiers) {
    on_key(glfw, TSP_MOUSE_LEFT + button, 0, action, modifiers);
}

static void on_scroll(GLFWwindow *glfw, double across, double along) {
    (void)across;
    tsp_window *window = glfwGetWindowUserPointer(glfw);
    window->pending_wheel += (float)along;
}

static void on_drop(GLFWwindow *glfw, int count, const char **paths) {
    for (int i = 0; i < count; i++) {
        tsp_drop_inject(glfwGetWindowUserPointer(glfw), paths[i]);
    }
}

void tspi_input_listen(tsp_window *window) {
    glfwSetWindowUserPointer(window->glfw, window);
    glfwSetKeyCallback(window->glfw, on_key);
    glfwSetMouseButtonCallback(window->glfw, on_button);
    glfwSetScrollCallback(window->glfw, on_scroll);
    glfwSetDropCallback(window->glfw, on_drop);
}

static void read_pointer(tsp_window *window) {
    double x = 0;
    double y = 0;
    int units = 0;
    glfwGetCursorPos(window->glfw, &x, &y);
    glfwGetWindowSize(window->glfw, &units, NULL);
    double points_per_unit = (float)window->extent.width / window->extent.scale / fmax(units, 1);
    tsp_mouse_inject(window, (float)(x * points_per_unit), (float)(y * points_per_unit));
}

/* Reads one of GLFW's devices: in the standard layout if it is a gamepad, and otherwise raw. */
static tsp_joystick read_device(int device, bool *is_gamepad) {
    GLFWgamepadstate pad;
    int axis_count = GLFW_GAMEPAD_AXIS_LAST + 1;
    int button_count = GLFW_GAMEPAD_BUTTON_LAST + 1;
    *is_gamepad = glfwGetGamepadState(device, &pad);
    const float *axes = *is_gamepad ? pad.axes : glfwGetJoystickAxes(device, &axis_count);
    const unsigned char *buttons =
        *is_gamepad ? pad.buttons : glfwGetJoystickButtons(device, &button_count);
    tsp_joystick state = {.connected = axis_count + button_count > 0};
    for (int i = 0; i < axis_count && i < TSP_MAX_AXES; i++) {
        state.axes[i] = axes[i];
    }
    for (int i = 0; i < button_count && i < TSP_MAX_BUTTONS; i++) {
        state.down |= (uint64_t)(buttons[i] == GLFW_PRESS) << i;
    }
    return state;
}

/* GLFW has no callback for buttons and axes, so they are read once a poll. */
void tspi_input_read(tsp_window *window) {
    read_pointer(window);
    for (int device = 0; device <= GLFW_JOYSTICK_LAST; device++) {
        bool is_gamepad;
        tsp_joystick state = read_device(device, &is_gamepad);
        tspi_joystick_update(window, device, is_gamepad, state);
    }
}
