"""Paper whose shape is known: the layouts of a site's forms, and sheets of boxes for enrolment."""
