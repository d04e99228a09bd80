"""Infection in chest CT: survey the scan, find the lungs, and then find their opacities."""
