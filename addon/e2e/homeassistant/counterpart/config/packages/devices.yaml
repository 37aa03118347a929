# Lights, locks, sensors, camera.demo_camera and more.
demo:
