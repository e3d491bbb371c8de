"""What the server does, free of HTTP. Routes, jobs and the demo all call these."""
