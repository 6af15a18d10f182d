"""How people and programs write values, in English and Chinese. Nothing here knows of runs or tasks."""
